/* Colour arithmetic: how levels of one format follow from levels of another. Valid as C17 and as CUDA. */
#pragma once

#include "base/colour_name.h"
#include "base/picture.h"

FL_BEGIN_C

/* Exact: the weights have three decimals, and 16-bit samples still fit. */
FL_PIXEL_FN uint32_t fl_luma_of_rgb(uint32_t red, uint32_t green, uint32_t blue)
{
    return (299 * red + 587 * green + 114 * blue + 500) / 1000;
}

/* level = bias + the sum of each input component's level times its weight. */
typedef struct {
    double weights[FL_MAX_PLANES];
    double bias;
} fl_affine;

/* For one component of `out`. Primaries and transfer are not converted. YUV with no matrix tag counts as
 * BT.601, as it does in FFmpeg. Missing alpha is opaque. */
fl_affine fl_colour_affine(const fl_format *in, const fl_format *out, int component);

/* One for each component. */
typedef struct {
    int at[FL_MAX_PLANES];
} fl_levels;

/* The nearest that the format has: a gray one takes the colour's luma. */
fl_levels fl_colour_levels(fl_colour colour, const fl_format *format);
/* The same for one component of opaque black, and of opaque white. */
int fl_black_level(const fl_format *format, int component);
int fl_white_level(const fl_format *format, int component);

FL_END_C
