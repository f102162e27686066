/* Copies a picture to another place, in a frame of another size: what crop and pad both do. Samples are never
 * interpolated. Both functions leave out the planes that a work does. */
#pragma once

#include "common/colour.h"
#include "common/filter.h"

FL_BEGIN_C

typedef struct {
    int x, y;         /* Of the input's corner in the output, in luma pixels; negative where it is cut off. */
    fl_levels around; /* For what the input does not reach. */
} fl_shift;

/* As fl_position_pixels, for a `size` that is no more than `whole`; but the centre falls on a whole chroma
 * sample, and the rounding of a share pushes nothing over the edge. */
int fl_shift_offset(fl_position position, int size, int whole, int chroma_shift);

/* In a plane's own samples. Half a chroma sample rounds towards no shift. */
FL_PIXEL_FN int fl_shift_in_plane(int luma_pixels, int chroma_shift)
{
    return luma_pixels / (1 << chroma_shift);
}

/* The work's `planned` is an fl_shift. */
void fl_shift_plan(fl_step *step, fl_shift shift);
void fl_shift_cpu(const fl_work *work);
void fl_shift_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
