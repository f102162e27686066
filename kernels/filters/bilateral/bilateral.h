/* A weight is the product of three: for the distance across, for the distance down, and for the difference in
 * level. Both back ends sum each line from the left, and then the lines from the top. */
#pragma once

#include <stdlib.h>

#include "common/neighbours.h"

FL_BEGIN_C

typedef struct {
    fl_radii radii;
    float across[FL_MOST_REACH + 1], down[FL_MOST_REACH + 1]; /* By distance. */
    /* On the device, by difference: one for each value that a sample's bytes can hold. */
    const float *likeness;
} fl_bilateral_weights;

/* Differences from the centre are summed, not levels: they are smaller, and so is the error. */
typedef struct {
    float weight, difference;
} fl_bilateral_sum;

FL_PIXEL_FN fl_bilateral_sum fl_bilateral_add_sample(fl_bilateral_sum line, int difference, float nearness,
                                                     const float *likeness)
{
    const float weight = nearness * likeness[abs(difference)];
    const fl_bilateral_sum sum = { line.weight + weight, line.difference + weight * (float)difference };
    return sum;
}

FL_PIXEL_FN fl_bilateral_sum fl_bilateral_add_line(fl_bilateral_sum total, fl_bilateral_sum line,
                                                   float nearness)
{
    const fl_bilateral_sum sum = { total.weight + nearness * line.weight,
                                   total.difference + nearness * line.difference };
    return sum;
}

/* The centre has a weight, so the total is never zero. */
FL_PIXEL_FN int fl_bilateral_level(int centre, fl_bilateral_sum total, int white)
{
    return fl_round_level((float)centre + total.difference / total.weight, white);
}

void fl_bilateral_cpu(const fl_plane_set *planes, const fl_bilateral_weights *weights, void *scratch);
void fl_bilateral_cuda(fl_stream *stream, const fl_plane_set *planes, const fl_bilateral_weights *weights);

FL_END_C
