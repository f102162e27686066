/* The host scales the picture once, into a sticker in the state. Kernels copy the frame and blend that in.
 * Valid as C17 and as CUDA. */
#pragma once

#include "common/blend.h"
#include "common/filter.h"

FL_BEGIN_C

/* A level of the frame's format, shifted up to 16 bits; and an opacity out of UINT16_MAX. */
typedef struct {
    uint16_t level, opacity;
} fl_dab;

/* Where a plane's dabs go, in its own samples. Both sides lie on multiples of FL_DAB_RUN, so the box may
 * reach past the plane's right. Dabs that the picture does not cover are clear. */
enum { FL_DAB_RUN = 16 };

typedef struct {
    fl_rect box;
    size_t first; /* Counted in dabs, from the state's start. */
} fl_sticker_plane;

typedef struct {
    fl_sticker_plane planes[FL_MAX_PLANES];
    float level_unit;
} fl_sticker;

/* x and y are the plane's. */
FL_PIXEL_FN fl_dab *fl_dab_at(const fl_sticker_plane *plane, void *state, int x, int y)
{
    return (fl_dab *)state + plane->first + (size_t)(y - plane->box.y) * plane->box.width +
           (x - plane->box.x);
}

FL_PIXEL_FN fl_layer fl_dab_layer(int level, int opacity, float level_unit)
{
    const fl_layer layer = { (float)level * level_unit, (float)opacity * (1.0F / UINT16_MAX) };
    return layer;
}

FL_PIXEL_FN int fl_overlay_sample(int sample, fl_layer over, int white)
{
    return fl_round_level(fl_blend((float)sample, over.level, over.opacity), white);
}

/* For a colour plane of a frame with alpha. */
FL_PIXEL_FN int fl_overlay_sample_with_alpha(const fl_picture *in, int plane, int x, int y, int sample,
                                             fl_layer over, int bytes)
{
    const fl_format *format = &in->format;
    const int alpha = fl_sum_under(in->planes[fl_colour_count(format)], x, y, fl_shift_x(format, plane),
                                   fl_shift_y(format, plane), bytes);
    const fl_layer under = { (float)sample, (float)alpha / (float)(4 * fl_white(format)) };
    return fl_round_level(fl_blend_layers(under, over).level, fl_white(format));
}

/* `planned` starts with an fl_sticker. */
void fl_overlay_cpu(const fl_work *work);
void fl_overlay_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
