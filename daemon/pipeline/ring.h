/* Takes frames round the stages, in order: decode, filter, complete. At most `slots` frames are between the
 * last two. The decoder may be one further ahead, so that a slot which comes free has its next frame waiting.
 * Ownership: the ring hands out frame numbers, from 0. From acquire until release a stage may touch input
 *   `number % (slots + 1)`, and the later stages also slot `number % slots`.
 * Threads: one for each stage. A slow stage makes the others wait. */
#pragma once

#include <pthread.h>

#include "base/macros.h"

typedef enum { FL_RING_DECODE, FL_RING_FILTER, FL_RING_COMPLETE, FL_RING_STAGES } fl_ring_stage;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t ready[FL_RING_STAGES];
    int64_t released[FL_RING_STAGES];
    int slots;
    bool closed;
} fl_ring;

void fl_ring_init(fl_ring *ring, int slots);
void fl_ring_destroy(fl_ring *ring);

/* Waits for the stage's next frame, which stays the same until it is released. False once the ring is closed
 * and the stage has seen every frame. */
FL_MUST_USE bool fl_ring_acquire(fl_ring *ring, fl_ring_stage stage, int64_t *number);
void fl_ring_release(fl_ring *ring, fl_ring_stage stage);

/* The decoder's way to acquire, with a deadline that goes by fl_now. */
FL_MUST_USE bool fl_ring_wait_for_room(fl_ring *ring, double deadline);
/* The filter stage, while it has a frame: waits until all before that one are complete. */
void fl_ring_wait_for_earlier_frames(fl_ring *ring);
/* The decoder's thread, after its last release. */
void fl_ring_close(fl_ring *ring);
