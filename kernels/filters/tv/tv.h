/* Chambolle and Pock's accelerated primal-dual iteration. For each sample it keeps a dual vector in the unit
 * disc, the estimate's change from the input, and a guess ahead at the estimate. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

enum { FL_TV_CHANGE, FL_TV_AHEAD, FL_TV_DUAL_X, FL_TV_DUAL_Y, FL_TV_PLANES };
enum { FL_TV_PASS = 6 }; /* The most iterations in one pass. */

typedef struct {
    float dual_step, kept, pull, momentum;
} fl_tv_iteration;

typedef struct {
    fl_plane in, out;
    fl_plane before[FL_TV_PLANES]; /* Unused by the first pass, */
    fl_plane after[FL_TV_PLANES];  /* and by the last, which writes `out`. */
    bool is_first, is_last;
    int depth, count;
    fl_tv_iteration iterations[FL_TV_PASS];
    void *scratch;
} fl_tv_pass;

/* From 1 to 2: near zero, differences would dwindle into denormals, on which a CPU crawls. */
FL_PIXEL_FN float fl_tv_value(int sample, int white)
{
    return 1 + (float)sample * (1 / (float)white);
}

FL_PIXEL_FN int fl_tv_sample(int sample, float change, int white)
{
    return fl_round_level((float)sample + change * (float)white, white);
}

/* Within 5 millionths. The hardware's estimates differ between back ends, and a division costs twice this. */
FL_PIXEL_FN float fl_inverse_root(float value)
{
    union {
        float real;
        uint32_t bits;
    } root = { value };
    root.bits = 0x5f375a86 - (root.bits >> 1);
    const float half = 0.5F * value, better = root.real * (1.5F - half * root.real * root.real);
    return better * (1.5F - half * better * better);
}

/* The rises are the forward differences of `ahead`, times the dual step; zero at the last column or row. */
FL_PIXEL_FN void fl_tv_dual(float *x, float *y, float rise_x, float rise_y)
{
    const float new_x = *x + rise_x, new_y = *y + rise_y, square = new_x * new_x + new_y * new_y;
    const float root = fl_inverse_root(square), shrink = root < 1 ? root : 1;
    *x = new_x * shrink;
    *y = new_y * shrink;
}

/* The slopes are the dual's backward differences, with zeros before the first column and row. */
FL_PIXEL_FN void fl_tv_primal(fl_tv_iteration iteration, float *change, float *ahead, float value,
                              float slope_x, float slope_y)
{
    const float next = iteration.kept * *change + iteration.pull * (slope_x + slope_y);
    *ahead = value + (next + iteration.momentum * (next - *change));
    *change = next;
}

size_t fl_tv_cpu_scratch(int width, int height);
void fl_tv_pass_cpu(fl_stream *unused, const fl_tv_pass *pass);
void fl_tv_pass_cuda(fl_stream *stream, const fl_tv_pass *pass);

FL_END_C
