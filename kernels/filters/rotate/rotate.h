/* Turning by any angle: each sample is interpolated at a place that follows from its own, in fixed point.
 * Valid as C17 and as CUDA. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* Places have this many fraction bits, of which the first FL_ROTATE_WEIGHT_BITS weigh the neighbours. */
enum { FL_ROTATE_PLACE_BITS = 28, FL_ROTATE_WEIGHT_BITS = 8 };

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

/* In weight units, counted from one sample before the first; no further out than wholly outside. */
FL_PIXEL_FN int fl_rotated_place(fl_slope slope, int x, int y, int size)
{
    const int64_t place = slope.start + slope.across * x + slope.down * y, most = (int64_t)(size + 1)
                                                                                  << FL_ROTATE_PLACE_BITS;
    return (int)((place < 0      ? 0
                  : place > most ? most
                                 : place) >>
                 (FL_ROTATE_PLACE_BITS - FL_ROTATE_WEIGHT_BITS));
}

FL_PIXEL_FN uint32_t fl_sample_or(fl_plane in, int x, int y, int outside, int bytes)
{
    return x >= 0 && x < in.width && y >= 0 && y < in.height ? fl_load(fl_row(in, y), x, bytes) : outside;
}

FL_PIXEL_FN int fl_rotated_sample(const fl_rotation *rotation, fl_plane in, int x, int y, int bytes)
{
    const uint32_t one = 1U << FL_ROTATE_WEIGHT_BITS;
    const int from_x = fl_rotated_place(rotation->x, x, y, in.width),
              from_y = fl_rotated_place(rotation->y, x, y, in.height);
    const int right = from_x >> FL_ROTATE_WEIGHT_BITS, bottom = from_y >> FL_ROTATE_WEIGHT_BITS;
    const uint32_t across = from_x & (one - 1), down = from_y & (one - 1);
    uint32_t above, below;
    if (right > 0 && right < in.width && bottom > 0 && bottom < in.height) {
        const uint8_t *lower = fl_row(in, bottom), *upper = lower - in.pitch;
        above = (one - across) * fl_load(upper, right - 1, bytes) + across * fl_load(upper, right, bytes);
        below = (one - across) * fl_load(lower, right - 1, bytes) + across * fl_load(lower, right, bytes);
    } else {
        above = (one - across) * fl_sample_or(in, right - 1, bottom - 1, rotation->outside, bytes) +
                across * fl_sample_or(in, right, bottom - 1, rotation->outside, bytes);
        below = (one - across) * fl_sample_or(in, right - 1, bottom, rotation->outside, bytes) +
                across * fl_sample_or(in, right, bottom, rotation->outside, bytes);
    }
    return (int)(((one - down) * above + down * below + one * one / 2) >> 2 * FL_ROTATE_WEIGHT_BITS);
}

void fl_rotate_cpu(const fl_work *work, const fl_rotations *rotations);
void fl_rotate_cuda(fl_stream *stream, const fl_work *work, const fl_rotations *rotations);

FL_END_C
