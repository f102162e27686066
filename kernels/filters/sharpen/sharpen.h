/* An opaque picture is sharpened by the convolution itself. With alpha, the blur must be that of what shows:
 * colour times opacity is blurred at 16 bits, and divided by the blurred opacity. */
#pragma once

#include "common/convolve.h"

FL_BEGIN_C

typedef struct {
    fl_plane_set planes;
    fl_plane alpha;
    fl_plane_set blurred; /* One for each of `planes`, and last the opacity. */
    float amount;
} fl_sharpen_job;

FL_PIXEL_FN int fl_sharpen_weigh(int level, int alpha, int white)
{
    const float growth = UINT16_MAX / ((float)white * (float)white);
    return fl_round_level((float)level * (float)alpha * growth, UINT16_MAX);
}

FL_PIXEL_FN int fl_sharpen_weighed(int level, int blurred, int blurred_opacity, float amount, int white)
{
    const float mean = (float)blurred * (float)white / (float)fl_max(blurred_opacity, 1);
    return fl_unsharp_real(level, mean, blurred_opacity ? amount : 0, white);
}

/* The passes before the blur, and after it. */
void fl_sharpen_weigh_cpu(const fl_sharpen_job *job);
void fl_sharpen_finish_cpu(const fl_sharpen_job *job);
void fl_sharpen_weigh_cuda(fl_stream *stream, const fl_sharpen_job *job);
void fl_sharpen_finish_cuda(fl_stream *stream, const fl_sharpen_job *job);

FL_END_C
