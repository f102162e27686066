/* Sobel's operator on one plane of brightness. RGB, and a picture with alpha, are first brought to that. */
#pragma once

#include <math.h>

#include "common/colour.h"
#include "common/neighbours.h"

FL_BEGIN_C

typedef struct {
    float gain; /* From the input's levels to the output's, which have the full range. */
    int black, white;
} fl_edges_scale;

typedef struct {
    fl_picture in;
    fl_plane brightness; /* The input's first plane, or scratch if `flattens`. */
    fl_plane out;
    bool flattens;
    fl_edges_scale scale;
    void *scratch;
} fl_edges_job;

FL_PIXEL_FN int fl_edges_over_black(int luma, int alpha, fl_edges_scale scale)
{
    const float opacity = (float)alpha * (1 / (float)scale.white);
    return fl_round_level((float)scale.black + (float)(luma - scale.black) * opacity, scale.white);
}

/* What a line of three samples gives to the slope along it, and to the slope across it. */
typedef struct {
    int rise, sum;
} fl_sobel_line;

FL_PIXEL_FN fl_sobel_line fl_sobel_line_of(int before, int middle, int after)
{
    const fl_sobel_line line = { after - before, before + 2 * middle + after };
    return line;
}

FL_PIXEL_FN int fl_sobel_level(fl_sobel_line before, fl_sobel_line middle, fl_sobel_line after,
                               fl_edges_scale scale)
{
    const float along = (float)(before.rise + 2 * middle.rise + after.rise),
                across = (float)(after.sum - before.sum);
    /* Too small to change a level, but the GPU takes a slow path for the root of zero. */
    const float not_zero = 1e-20F;
    const float slope = sqrtf(along * along + across * across + not_zero);
    return fl_min((int)(slope * scale.gain + 0.5F), scale.white);
}

void fl_edges_cpu(const fl_edges_job *job);
void fl_edges_cuda(fl_stream *stream, const fl_edges_job *job);

FL_END_C
