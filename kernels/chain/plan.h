/* A trunk of filters and the branches that leave it, made ready for one input format. Planning works out
 * which planes are really needed and where each lives, and reserves all memory; running reserves none.
 * Ownership: the plan borrows the account and the chains, which outlive it. Its work has finished when it is
 *   destroyed. Threads: one at a time, and always onto the same stream, since frames share the plan's memory.
 */
#pragma once

#include "backend/memory.h"
#include "chain/chain.h"

enum { FL_MAX_BRANCHES = 17 };

typedef struct fl_plan fl_plan;

/* How the trunk's input, upright but unfiltered, is shown with its result. `side` puts it on the left, at the
 * result's height. `split` fits it to the result's size and shows the left half of it. */
typedef enum { FL_COMPARE_NONE, FL_COMPARE_SIDE, FL_COMPARE_SPLIT } fl_compare;

typedef struct {
    const fl_chain *filters;
    fl_format output; /* What the filters give is fitted, with black bars, converted and packed to this. */
} fl_branch_request;

typedef struct {
    fl_account *account;
    fl_format input; /* It is unpacked and turned upright before the trunk. */
    const fl_chain *trunk;
    fl_branch_request branches[FL_MAX_BRANCHES];
    int branch_count;
    int slot_count;              /* Frames in flight at once; 0 counts as 1. */
    unsigned skippable_branches; /* A bit for each that a frame may skip. It can cost that branch a copy. */
    fl_compare compare;
} fl_plan_request;

/* The pictures are in memory that the back end's kernels reach. */
typedef struct {
    const fl_picture *input, *outputs; /* One output for each branch. */
    void *results;                     /* Pinned memory of fl_results_bytes. */
    /* Below the request's slot_count. The slot's earlier frame has finished, unless every frame has the same
     * `time`, as in a benchmark. */
    int slot;
    /* Among the skippable. Such a branch's own steps are not run and find nothing; its output is not touched,
     * and may have no memory. */
    unsigned skipped_branches;
    fl_frame_time time;
    fl_scan scan;
} fl_plan_frame;

/* Waits for the stream if a filter has tables to upload. */
FL_MUST_USE fl_status fl_plan_create(fl_plan **out, const fl_plan_request *request, fl_stream *stream,
                                     fl_error *err);
void fl_plan_destroy(fl_plan *plan);

const fl_plan_request *fl_plan_describe(const fl_plan *plan);

/* Queues one frame. */
void fl_plan_run(fl_plan *plan, fl_stream *stream, const fl_plan_frame *frame);

size_t fl_results_bytes(const fl_plan_request *request);
/* For each finished frame, in order. One other thread may do this while later frames are queued. */
void fl_plan_collect(const fl_plan *plan, const void *results, double position, fl_listener listener);
/* While no frame is in flight: the next one, if any, does not follow from the last. */
void fl_plan_forget(fl_plan *plan, fl_listener listener);

/* What a chain would do to pictures of some format, found without reserving anything. */
typedef struct {
    fl_format format;
    double cpu_seconds; /* Roughly, for a frame on one core. */
    size_t bytes;       /* At most what the filters reserve, on either back end. */
} fl_forecast;

/* Takes the forecast on through the chain, so that a branch's can go on from the trunk's. The format that
 * comes out is planar and upright, even if the chain is empty. */
FL_MUST_USE fl_status fl_chain_forecast(const fl_chain *chain, fl_forecast *forecast, fl_error *err);
/* The same for a trunk, which a comparison may follow. */
FL_MUST_USE fl_status fl_trunk_forecast(const fl_chain *trunk, fl_compare compare, fl_forecast *forecast,
                                        fl_error *err);
