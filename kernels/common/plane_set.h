/* Planes of one size that a filter treats alike; CUDA does them in one launch.
 * Ownership: a set only points into a work's pictures. Threads: any. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

typedef struct {
    fl_plane in[FL_MAX_PLANES], out[FL_MAX_PLANES];
    int count;
    int depth;
} fl_plane_set;

/* The work's chroma planes, or its other planes, as far as they are to be computed. */
fl_plane_set fl_work_planes(const fl_work *work, bool chroma);

FL_END_C
