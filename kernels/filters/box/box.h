/* A 3x3 box is summed directly, several iterations in one pass. Any other looks its sums up in an integral
 * image. */
#pragma once

#include "common/filter.h"
#include "common/integral.h"

FL_BEGIN_C

typedef struct {
    fl_reach reach;
    uint32_t half_area, multiplier; /* For 8 bits: dividing by the area is a multiplication and a shift. */
    int shift;
    double inverse_area;
} fl_box;

/* The area is odd, so no mean lies near enough to a half for a double's error to matter. */
FL_PIXEL_FN int fl_box_mean(fl_box box, uint64_t sum, int bytes)
{
    if (bytes == 1)
        return (int)((uint32_t)((uint64_t)((uint32_t)sum + box.half_area) * box.multiplier >> 32) >>
                     box.shift);
    return (int)((double)(int64_t)sum * box.inverse_area + 0.5);
}

FL_PIXEL_FN uint32_t fl_mean_of_nine(uint32_t sum, int bytes)
{
    return bytes == 1 ? (sum + 4) * 7282 >> 16 : (sum + 4) / 9;
}

enum { FL_BOX_PASS = 8 }; /* The most 3x3 iterations in one pass. */

/* One pass of either kind. `out` may be `in` for a wide box, and may not for a 3x3. */
typedef struct {
    fl_plane out, in;
    int bytes;
    int iterations; /* 3x3 only. */
    fl_box box;     /* Wide only, like the next. */
    fl_plane integral;
    void *scratch;
} fl_box_pass;

size_t fl_box_cpu_scratch(fl_plane shape, const fl_box *wide, int bytes);
void fl_box_3x3_cpu(fl_stream *unused, const fl_box_pass *pass);
void fl_box_wide_cpu(fl_stream *unused, const fl_box_pass *pass);
void fl_box_3x3_cuda(fl_stream *stream, const fl_box_pass *pass);
void fl_box_wide_cuda(fl_stream *stream, const fl_box_pass *pass);

FL_END_C
