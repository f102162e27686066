/* One input through its filters to its outputs. docs/architecture.md has the way of a frame.
 * Ownership: the spec and the job outlive the run, and the back ends outlive the stats.
 * Threads: the caller feeds the ring, or watches over the thread that does; the others start and end inside
 * the call. */
#pragma once

#include "media/source.h"
#include "pipeline/events.h"
#include "pipeline/monitor.h"
#include "pipeline/view.h"

/* Moments in a frame's life on the three streams. */
typedef enum {
    FL_MARK_UPLOAD_START,
    FL_MARK_UPLOAD_END,
    FL_MARK_FILTER_START,
    FL_MARK_FILTER_END,
    FL_MARK_DOWNLOAD_START,
    FL_MARK_DOWNLOAD_END,
    FL_MARK_COUNT
} fl_mark;

/* Any thread may read it. The total is an estimate, and 0 while unknown. */
typedef struct {
    atomic_llong done, total;
    atomic_llong pixels_done, pixels_total; /* Only where the things counted differ in size. */
} fl_progress;

typedef struct {
    fl_backends *backends;
    const atomic_int *stop; /* Once set, the input ends early and the outputs are finished as usual. */

    /* The rest may be left out. */
    fl_progress *progress;
    fl_event_log *events; /* Unless the spec names a file for events. */
    fl_monitor *monitor;
    fl_view *view;   /* Its own. */
    fl_views *views; /* Where a mosaic finds the others'. */
    _Atomic(fl_shared_spec *)
        *newer_filters;   /* Any thread may leave a spec here, whose filters then take over. */
    bool waits_for_input; /* A live input that cannot be opened at first is no failure. */
    bool only_plans;      /* It ends when the first picture has been planned for, and writes nothing. */
    bool stop_discards;   /* A video that the stop cuts short is not kept. */
    fl_arena *arena;      /* On the back end of `choice`. */
    const fl_backend_choice *choice; /* Made already, for a job that this run is part of. */
    fl_source *source;               /* Read instead of the spec's input; the run closes it. */
    /* Called on the completion thread, for each frame in order. Marks are seconds since the first frame's
     * first. */
    void (*on_frame)(void *context, int branch, const fl_frame *frame);
    void (*on_marks)(void *context, const double marks[FL_MARK_COUNT]);
    void (*on_event)(void *context, const json_t *event); /* Called on any thread, and must not wait. */
    void *context;
} fl_job;

/* FL_END if it was stopped, and nothing was written. An output that fails does not
 * stop the others, but does fail the run. */
FL_MUST_USE fl_status fl_pipeline_run(const fl_pipeline_spec *spec, const fl_job *job, fl_stats *stats,
                                      fl_error *err);
