/* Interpolates a plane bilinearly at any places, in fixed point. Valid as C17 and as CUDA. Threads: any. */
#pragma once

#include "base/picture.h"

FL_BEGIN_C

enum { FL_WARP_BITS = 8, FL_WARP_ONE = 1 << FL_WARP_BITS };

/* In steps of 1 / FL_WARP_ONE, counted from one sample before the first, and up to one past the last. */
typedef struct {
    int32_t x, y;
} fl_warp_place;

/* The level around a plane: black. With alpha a picture comes premultiplied, and transparent is zero. */
int fl_warp_outside(const fl_format *format, int plane);

FL_PIXEL_FN int fl_warp_mix(int x, int y, uint32_t top_left, uint32_t top_right, uint32_t bottom_left,
                            uint32_t bottom_right)
{
    const uint32_t one = FL_WARP_ONE, across = x & (one - 1), down = y & (one - 1);
    const uint32_t above = (one - across) * top_left + across * top_right,
                   below = (one - across) * bottom_left + across * bottom_right;
    return (int)(((one - down) * above + down * below + one * one / 2) >> 2 * FL_WARP_BITS);
}

/* It loads in any case, so that a GPU thread has all its loads in flight at once. */
FL_PIXEL_FN uint32_t fl_sample_or(fl_plane in, int x, int y, int outside, int bytes)
{
    const int column = fl_clamp(x, 0, in.width - 1), row = fl_clamp(y, 0, in.height - 1);
    const int nearest = fl_load(fl_row(in, row), column, bytes);
    return column == x && row == y ? nearest : outside;
}

/* Whether all four samples around a place lie in the plane. */
FL_PIXEL_FN bool fl_warp_is_inside(fl_plane in, int x, int y)
{
    return ((unsigned)((x >> FL_WARP_BITS) - 1) < (unsigned)(in.width - 1)) &
           ((unsigned)((y >> FL_WARP_BITS) - 1) < (unsigned)(in.height - 1));
}

FL_PIXEL_FN int fl_warp_sample_inside(fl_plane in, fl_warp_place place, int bytes)
{
    const uint8_t *lower = fl_row(in, place.y >> FL_WARP_BITS) + (size_t)(place.x >> FL_WARP_BITS) * bytes,
                  *upper = lower - in.pitch;
    return fl_warp_mix(place.x, place.y, fl_load(upper, -1, bytes), fl_load(upper, 0, bytes),
                       fl_load(lower, -1, bytes), fl_load(lower, 0, bytes));
}

FL_PIXEL_FN int fl_warp_sample(fl_plane in, fl_warp_place place, int outside, int bytes)
{
    const int right = place.x >> FL_WARP_BITS, bottom = place.y >> FL_WARP_BITS;
    return fl_warp_mix(place.x, place.y, fl_sample_or(in, right - 1, bottom - 1, outside, bytes),
                       fl_sample_or(in, right, bottom - 1, outside, bytes),
                       fl_sample_or(in, right - 1, bottom, outside, bytes),
                       fl_sample_or(in, right, bottom, outside, bytes));
}

/* A warp may cross many rows of the input; in a strip this wide, the next row finds them in the cache. */
enum { FL_WARP_STRIP = 256 };

/* Writes `count` samples, at most FL_WARP_STRIP. The CUDA form is in warp.cuh. */
void fl_warp_cpu(uint8_t *out, fl_plane in, const fl_warp_place *places, int count, int outside, int bytes);

FL_END_C
