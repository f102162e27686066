/* Tells a frozen picture from a still scene. An encoder repeats frames exactly in both, and changes both a
 * little at a keyframe, by amounts that overlap. What differs is that noise makes each keyframe a picture
 * never seen before, and that a real movement does not stop dead. Threads: a stall belongs to one at a time.
 */
#pragma once

#include "filters/health/health.h"

enum { FL_STALL_PICTURES = 64 };

/* Zeroed, it has seen no frame. Times are seconds in the stream. */
typedef struct {
    uint32_t known[FL_STALL_PICTURES]; /* Fingerprints. */
    int known_count, next_known;
    double alive_at, repeated_at, changed_at;
    double quiet_for, woke_at; /* The latest long gap between signs of life. */
    double keyframe_gap;       /* The longest such gap that one new picture ended, with repeats after it. */
    int moving_frames;         /* In a row, apart from the few repeats that pad a low frame rate. */
    double moving_since, usual_jumps;
    /* As of the latest sign of life. */
    bool is_mid_movement;
    double changes;
} fl_stall;

/* Takes each frame in turn. True if there has been no sign of life for `seconds`. */
bool fl_stall_has_lasted(fl_stall *stall, const fl_health_tiling *tiling, const fl_health_tile *tiles,
                         double now, double seconds);
