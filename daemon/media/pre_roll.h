/* The latest packets of an output, in order, from which a clip can begin in the past. The first is a
 * keyframe. Private to this folder. Ownership: it owns copies, which share their payload. Threads: one at a
 * time. */
#pragma once

#include "media/libav.h"

/* Starts zeroed, but for the first field. */
typedef struct {
    double seconds; /* It reaches back to the last keyframe that is at least this old, if its bounds allow. */
    AVPacket **packets;
    int count, capacity;
    size_t bytes;
} fl_pre_roll;

/* False if memory ran out. */
FL_MUST_USE bool fl_pre_roll_add(fl_pre_roll *roll, const AVPacket *packet);
void fl_pre_roll_free(fl_pre_roll *roll);
