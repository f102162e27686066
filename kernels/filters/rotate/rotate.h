/* Turning by any angle: each sample is interpolated at a place that follows from its own, in fixed point.
 * Valid as C17 and as CUDA. */
#pragma once

#include "common/filter.h"
#include "common/warp.h"

FL_BEGIN_C

/* Places have this many fraction bits, of which the first FL_WARP_BITS weigh the neighbours. */
enum { FL_ROTATE_PLACE_BITS = 28 };

/* One coordinate of the input, from both of the output. */
typedef struct {
    int64_t start, across, down;
} fl_slope;

typedef struct {
    fl_slope x, y;
    int outside; /* The level around the input. */
} fl_rotation;

typedef struct {
    fl_rotation planes[FL_MAX_PLANES];
} fl_rotations;

/* No further out than wholly outside. */
FL_PIXEL_FN int fl_slope_at(fl_slope slope, int x, int y, int size)
{
    const int64_t place = slope.start + slope.across * x + slope.down * y, most = (int64_t)(size + 1)
                                                                                  << FL_ROTATE_PLACE_BITS;
    return (int)((place < 0 ? 0 : place > most ? most : place) >> (FL_ROTATE_PLACE_BITS - FL_WARP_BITS));
}

FL_PIXEL_FN fl_warp_place fl_rotated_place(const fl_rotation *rotation, fl_plane in, int x, int y)
{
    const fl_warp_place place = { fl_slope_at(rotation->x, x, y, in.width),
                                  fl_slope_at(rotation->y, x, y, in.height) };
    return place;
}

void fl_rotate_cpu(const fl_work *work, const fl_rotations *rotations);
void fl_rotate_cuda(fl_stream *stream, const fl_work *work, const fl_rotations *rotations);

FL_END_C
