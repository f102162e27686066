/* The host sets the text into a label, which travels to the state only when it changes. Kernels copy the
 * picture and blend the label in: first its background, and then its ink. */
#pragma once

#include "common/blend.h"
#include "common/filter.h"

FL_BEGIN_C

/* A label is an fl_rect, and at FL_LABEL_HEADER a byte of ink for each of its pixels. It lies inside the
 * frame, and starts and ends with whole chroma samples. */
enum { FL_LABEL_HEADER = 16 };

FL_PIXEL_FN fl_plane fl_label_ink(void *label)
{
    const fl_rect box = *(const fl_rect *)label;
    const fl_plane ink = { (uint8_t *)label + FL_LABEL_HEADER, box.width, box.width, box.height };
    return ink;
}

/* In the samples of a plane. */
FL_PIXEL_FN fl_rect fl_label_box(const void *label, int shift_x, int shift_y)
{
    const fl_rect box = *(const fl_rect *)label;
    const fl_rect in_plane = { box.x >> shift_x, box.y >> shift_y, (box.width + shift_x) >> shift_x,
                               (box.height + shift_y) >> shift_y };
    return in_plane;
}

/* For one plane. */
typedef struct {
    fl_layer background, ink;
} fl_text_colours;

typedef struct {
    fl_picture out, in;
    fl_text_colours colours[FL_MAX_PLANES];
    void *label;
} fl_text_job;

FL_PIXEL_FN bool fl_text_minds_alpha(const fl_format *format, int plane)
{
    return format->has_alpha && plane < fl_colour_count(format);
}

/* `ink` and `alpha` are from fl_sum_under. */
FL_PIXEL_FN int fl_text_sample(fl_text_colours colours, int sample, int ink, int white)
{
    const float backed = fl_blend((float)sample, colours.background.level, colours.background.opacity);
    return fl_round_level(
        fl_blend(backed, colours.ink.level, colours.ink.opacity * ((float)ink * (1.0F / 1020))), white);
}

FL_PIXEL_FN int fl_text_sample_with_alpha(fl_text_colours colours, int sample, int alpha, int ink, int white)
{
    const fl_layer picture = { (float)sample, (float)alpha / (float)(4 * white) };
    colours.ink.opacity *= (float)ink * (1.0F / 1020);
    return fl_round_level(fl_blend_layers(fl_blend_layers(picture, colours.background), colours.ink).level,
                          white);
}

void fl_text_cpu(const fl_text_job *job);
void fl_text_cuda(fl_stream *stream, const fl_text_job *job);

FL_END_C
