/* Many runs, several at a time, on one back end and under one memory budget. The largest go first, so that
 * no long run is left for the end. A lane reserves at its start what any picture that it may get will need.
 * Ownership: the lanes own their arenas. Threads: one calls; `run` is called on a thread for each lane. */
#pragma once

#include "backend/arena.h"
#include "config/spec.h"

enum { FL_MAX_LANES = 32 };

typedef struct {
    void *item;
    size_t bytes;                  /* Roughly all the memory that it takes. */
    size_t needs[FL_MEMORY_KINDS]; /* At most; 0 for a video, whose decoder decides that. */
    int cores;                     /* How many it keeps busy. */
} fl_lane_task;

typedef struct {
    fl_arena arenas[FL_MAX_LANES];
    int count;                           /* Of the latest call. */
    atomic_long allocations_after_start; /* By any but a lane's first run. */
} fl_lanes;

void fl_lanes_init(fl_lanes *lanes, fl_backend *backend);
void fl_lanes_free(fl_lanes *lanes);

FL_MUST_USE fl_status fl_lane_task_for(fl_lane_task *task, const fl_pipeline_spec *spec,
                                       const fl_format *input, bool is_still, fl_error *err);

/* Sorts the tasks, and returns when each has been run. */
void fl_lanes_run(fl_lanes *lanes, fl_lane_task *tasks, int count,
                  void (*run)(void *context, void *item, fl_arena *arena), void *context);

size_t fl_lanes_bytes(const fl_lanes *lanes, fl_memory_kind kind);
