/* A running pipeline from the inside. Private to this folder.
 * Threads: the feeder sets everything up before it starts the others, and the caller reads their counts after
 * they have ended. In between, a field belongs to the thread named beside it. The feeder is the caller for a
 * file, and for a live input whoever holds the feed's lock. Failure: no thread ever leaves early. After a
 * failure each passes its work on undone, so none is left waiting and everything is freed by the usual way.
 */
#pragma once

#include "base/thread.h"
#include "chain/plan.h"
#include "media/sink.h"
#include "pipeline/card.h"
#include "pipeline/pipeline.h"
#include "pipeline/queue.h"
#include "pipeline/ring.h"
#include "pipeline/waiting.h"

typedef struct fl_pipeline fl_pipeline;

enum { FL_QUEUED_RAW_PACKETS = 2 }; /* Each holds a frame of its branch's pool. */

typedef struct {
    double seconds;
    int64_t count;
} fl_timer;

/* One frame in flight. It belongs to the stage that has acquired it. */
typedef struct {
    fl_frame *input;
    fl_block uploaded; /* These two are unused where kernels reach the host's memory. */
    fl_block filtered[FL_MAX_BRANCHES];
    fl_frame *downloads[FL_MAX_BRANCHES]; /* NULL for a branch that skips the frame. */
    fl_view_frame *viewed;                /* NULL unless someone watches it. */
    fl_block viewed_on_device;
    fl_block results; /* Pinned: detectors write straight into it. */
    fl_event *upload_done, *filter_done, *download_done;
    fl_event *marks[FL_MARK_COUNT];
    bool is_marked, shows_card;
    int64_t number; /* Among the input's frames. */
} fl_slot;

/* One encoding of the trunk's picture. */
typedef struct {
    fl_pipeline *pipeline;
    int first_output; /* The one whose spec it follows. */
    const fl_target *target;
    fl_encoder *encoder;
    const fl_encoder_info *info;
    fl_ratio time_base;
    double fps;              /* 0 for the input's own timing. */
    double keyframe_seconds; /* The least that any of its outputs asks for. */
    fl_pool *pool;
    fl_queue frames;
    fl_thread thread;
    atomic_bool wants_keyframe;
    int64_t ticks_claimed; /* Filter thread. */
    int64_t frames_given;  /* Completion thread, like the next four. */
    int64_t next_tick;
    int64_t movements_ended; /* The pipeline's count, at the frame that was given last. */
    fl_frame *previous;
    fl_patience patience;
    fl_timer encoding; /* Its own thread, like the next. */
    double latest_keyframe;
} fl_branch;

typedef struct {
    fl_pipeline *pipeline;
    const fl_output_spec *spec;
    fl_target target;
    fl_branch *branch;
    fl_layout *layout; /* NULL if the frames are dropped. */
    fl_queue packets;
    atomic_long bytes_queued;
    atomic_bool is_open;
    bool is_overrun, has_warned; /* Its branch's thread. */
    fl_thread thread;
    fl_sink *sink; /* Its own thread, like the rest. */
    fl_retry retry;
    bool has_delivered;
    double write_seconds;
    fl_status status;
    fl_error error;
} fl_output;

struct fl_pipeline {
    const fl_pipeline_spec *spec;
    const fl_job *job;
    fl_monitor *monitor; /* May be NULL. */
    bool is_live, is_still;
    const atomic_int *pipelines_running;
    fl_ratio time_base, frame_rate;
    fl_ratio filtered_rate; /* Twice that, if the first frame is split into fields. */
    double wall_origin;     /* Of a file's first frame. */
    double started, ready;
    long reservations_when_ready;
    fl_backend_choice choice;
    bool is_direct; /* Kernels reach the host's memory. */
    fl_account account;

    fl_pool *input_pool;
    fl_source_info source_info; /* Of the latest source that was closed, with the copies of all. */
    fl_tracks *tracks;          /* Feeder. */
    fl_stream *upload, *compute, *download; /* Filter thread. */
    fl_event *epoch;
    fl_ring ring;
    fl_frame *inputs[FL_MAX_SLOTS + 1];
    fl_slot *slots;
    int slot_count;
    /* The filter thread's. It changes the plan only while no earlier frame is in flight. */
    fl_plan_request request;
    fl_plan *plan; /* NULL while the filters do not suit the picture. */
    fl_shared_spec *newer_filters;
    fl_card card;
    int64_t frames_filtered;
    fl_thread filter_thread, completion_thread;

    fl_branch branches[FL_MAX_BRANCHES];
    fl_output outputs[FL_MAX_OUTPUTS];
    int branch_count, output_count;
    atomic_int outputs_failed;
    _Atomic double encoding_ends; /* 0, or when a live encoder leaves what it has not got to. */

    int64_t frames_in, frames_published; /* Feeder. Cards are published, but do not come in. */
    int64_t earliest_field;              /* Feeder. */
    atomic_llong frames_dropped;
    int64_t frames_completed; /* Completion thread, like the next two and the three streams' timers. */
    fl_moment latest;
    int64_t movements_begun, movements_ended; /* In all motion filters together. */
    fl_timer timers[FL_STAGE_DOWNLOAD + 1];

    atomic_bool failed, has_lost_events;
    fl_status status; /* Of the first failure. */
    fl_error error;
};

static inline double fl_seconds(int64_t ticks, fl_ratio unit)
{
    return (double)ticks * unit.num / unit.den;
}

/* state.c, for any thread. The first does nothing for FL_OK, and returns whether the pipeline is still sound.
 */
bool fl_pipeline_check(fl_pipeline *pipeline, fl_status status, const fl_error *err);
void fl_pipeline_drop(fl_pipeline *pipeline, fl_frame *frame);

/* reports.c, for any thread. */
void fl_pipeline_report(fl_pipeline *pipeline, fl_moment moment, const fl_finding *finding);
void fl_pipeline_report_clip(void *pipeline, const fl_clip *clip);
/* Reports findings as those of the latest frame. */
fl_listener fl_pipeline_listener(fl_pipeline *pipeline);

/* feeder.c: what feeding a file and a live input share. */
FL_MUST_USE fl_status fl_feeder_prepare(fl_pipeline *pipeline, const fl_source_info *source, fl_error *err);
FL_MUST_USE fl_status fl_feeder_start_source(fl_pipeline *pipeline, fl_source *source, fl_error *err);
FL_MUST_USE fl_status fl_feeder_read(fl_pipeline *pipeline, fl_source *source, fl_item *item, fl_error *err);
void fl_feeder_close_source(fl_pipeline *pipeline, fl_source *source);
/* Opens the outputs and starts the stages, for pictures like the first. */
FL_MUST_USE fl_status fl_feeder_open(fl_pipeline *pipeline, const fl_source *source, const fl_frame *first,
                                     fl_error *err);
/* The ring has room. Takes the frame over. */
void fl_feeder_publish(fl_pipeline *pipeline, fl_frame *frame);
/* False if every output is a picture, which needs one frame only. */
bool fl_feeder_wants_more(const fl_pipeline *pipeline);
/* After the last frame: returns when the outputs are finished. */
void fl_feeder_finish(fl_pipeline *pipeline);

/* fields.c, for the feeder. The first returns the factor by which the source's timestamps are to grow. */
int fl_fields_refine_time_base(fl_pipeline *pipeline);
void fl_fields_open(fl_pipeline *pipeline, const fl_frame *first);
/* Before a frame is published. Returns its second field, if that is to be published after it. */
fl_frame *fl_fields_split(fl_pipeline *pipeline, fl_frame *frame);

/* file_feed.c and live_feed.c: each returns when the input has ended and the outputs are finished. */
void fl_feed_file(fl_pipeline *pipeline);
void fl_feed_live(fl_pipeline *pipeline);

/* planning.c. The feeder takes newer filters before the start, and the filter thread plans for each frame. */
const fl_pipeline_spec *fl_planning_filters(fl_pipeline *pipeline);
FL_MUST_USE fl_status fl_planning_start(fl_pipeline *pipeline, const fl_format *input, fl_error *err);
FL_MUST_USE fl_status fl_planning_update(fl_pipeline *pipeline, const fl_format *input, fl_error *err);
/* Waits for the frames in flight, and makes the filters forget them. */
void fl_planning_break(fl_pipeline *pipeline);
void fl_planning_free(fl_pipeline *pipeline);

/* stages.c: the ring's slots, and the filter and completion threads. */
FL_MUST_USE fl_status fl_stages_start(fl_pipeline *pipeline, const fl_frame *first, fl_error *err);
void fl_stages_finish(fl_pipeline *pipeline);
void fl_stages_free(fl_pipeline *pipeline);

/* branch.c: an encoding's rate, queue and thread. */
FL_MUST_USE fl_status fl_branch_open(fl_branch *branch, const struct AVFrame *colour_extras,
                                     const fl_format *filtered, fl_error *err);
FL_MUST_USE fl_status fl_branch_start(fl_branch *branch, fl_error *err);
/* Filter thread: whether a frame is worth filtering for it. */
bool fl_branch_claim(fl_branch *branch, const fl_frame *frame);
/* Takes the frame over. */
void fl_branch_give(fl_branch *branch, fl_frame *frame);
/* After the last frame. */
void fl_branch_end(fl_branch *branch);
void fl_branch_free(fl_branch *branch);

/* view_branch.c, for a job with a view. The first adds the branch; the others are for the filter and
 * completion threads. The claim gives the branch's output, and is false if the frame is to skip it. */
void fl_view_branch_request(fl_plan_request *request);
bool fl_view_branch_claim(fl_pipeline *pipeline, fl_slot *slot, const fl_plan *plan, fl_picture *output);
void fl_view_branch_download(fl_pipeline *pipeline, const fl_slot *slot);
void fl_view_branch_complete(fl_pipeline *pipeline, fl_slot *slot, bool is_sound);

/* writer.c: an output's queue and thread. */
FL_MUST_USE fl_status fl_writer_start(fl_output *output, fl_error *err);
/* Takes the packet over. */
void fl_writer_give(fl_output *output, fl_packet *packet);

/* outputs.c: which outputs share a branch. */
FL_MUST_USE fl_status fl_outputs_open(fl_pipeline *pipeline, const fl_source_info *source,
                                      const fl_format *input, fl_error *err);
FL_MUST_USE fl_status fl_outputs_start(fl_pipeline *pipeline, fl_error *err);
/* Gives each output of the branch, or every output for NULL, a copy of the packet, and frees it. */
void fl_outputs_deal(fl_pipeline *pipeline, const fl_branch *branch, fl_packet *packet);
void fl_outputs_finish(fl_pipeline *pipeline);
void fl_outputs_free(fl_pipeline *pipeline);
