/* A running pipeline from the inside. Private to this folder.
 * Threads: the decoder thread sets everything up before it starts the others, and reads their counts after
 * they have ended. In between, a field belongs to the thread named beside it. Failure: no thread ever leaves
 * early. After a failure each passes its work on undone, so none is left waiting and everything is freed by
 * the usual way. */
#pragma once

#include "chain/plan.h"
#include "media/muxer.h"
#include "pipeline/pipeline.h"
#include "pipeline/queue.h"
#include "pipeline/ring.h"
#include "pipeline/thread.h"

typedef struct fl_pipeline fl_pipeline;

typedef struct {
    double seconds;
    int64_t count;
} fl_timer;

/* One frame in flight. It belongs to the stage that has acquired it. */
typedef struct {
    fl_frame *input;
    fl_block uploaded; /* These two are unused where kernels reach the host's memory. */
    fl_block filtered[FL_MAX_BRANCHES];
    fl_frame *downloads[FL_MAX_BRANCHES];
    fl_block results; /* Pinned: detectors write straight into it. */
    fl_event *upload_done, *filter_done, *download_done;
    fl_event *marks[FL_MARK_COUNT];
    bool is_marked;
} fl_slot;

/* One encoding of the trunk's picture. */
typedef struct {
    fl_pipeline *pipeline;
    const fl_output_spec *spec; /* Of the first output that asked for it. */
    const fl_target *target;
    fl_encoder *encoder;
    const fl_encoder_info *info;
    fl_pool *pool;
    fl_queue frames;
    fl_thread thread;
    int64_t frames_given; /* Completion thread. */
    fl_timer encoding;    /* Its own thread. */
} fl_branch;

typedef struct {
    fl_pipeline *pipeline;
    const fl_output_spec *spec;
    fl_target target;
    fl_branch *branch;
    fl_muxer *muxer; /* NULL if the frames are dropped. */
    fl_queue packets;
    fl_thread thread;
    double write_seconds; /* Its own thread, like the next two. */
    fl_status status;
    fl_error error;
} fl_output;

struct fl_pipeline {
    const fl_pipeline_spec *spec;
    const fl_job *job;
    fl_backend_choice choice;
    bool is_direct; /* Kernels reach the host's memory. */
    fl_account account;
    fl_source *source; /* Decoder thread. */
    fl_pool *input_pool;
    fl_stream *upload, *compute, *download; /* Filter thread. */
    fl_event *epoch;

    fl_ring ring;
    fl_frame *inputs[FL_MAX_SLOTS + 1];
    fl_slot *slots;
    int slot_count;
    fl_plan_request request; /* Its input belongs to the filter thread, like the plan. */
    fl_plan *plan;
    fl_thread filter_thread, completion_thread;

    fl_branch branches[FL_MAX_BRANCHES];
    fl_output outputs[FL_MAX_OUTPUTS];
    int branch_count, output_count;
    atomic_int outputs_failed;

    int64_t frames_in;        /* Decoder thread, like the decode timer. */
    int64_t frames_completed; /* Completion thread, like the three streams' timers. */
    fl_timer timers[FL_STAGE_DOWNLOAD + 1];

    atomic_bool failed;
    fl_status status; /* Of the first failure. */
    fl_error error;
};

/* Any thread. Does nothing for FL_OK, and returns whether the pipeline is still sound. */
bool fl_pipeline_check(fl_pipeline *pipeline, fl_status status, const fl_error *err);

/* stages.c: the ring's slots, and the filter and completion threads. */
FL_MUST_USE fl_status fl_stages_start(fl_pipeline *pipeline, const fl_frame *first, fl_error *err);
void fl_stages_finish(fl_pipeline *pipeline);
void fl_stages_free(fl_pipeline *pipeline);

/* outputs.c: branches and outputs, and their encoder and writer threads. */
FL_MUST_USE fl_status fl_outputs_open(fl_pipeline *pipeline, const fl_format *input, fl_error *err);
/* Gives each output of the branch, or every output for NULL, a copy of the packet, and frees it. */
void fl_outputs_deal(fl_pipeline *pipeline, const fl_branch *branch, fl_packet *packet);
/* Takes the frame over. */
void fl_branch_give(fl_branch *branch, fl_frame *frame);
void fl_outputs_finish(fl_pipeline *pipeline);
void fl_outputs_free(fl_pipeline *pipeline);
