/* Colour arithmetic for the host: how levels of one format follow from levels of another. */
#pragma once

#include "base/picture.h"

FL_BEGIN_C

/* level = bias + the sum of each input component's level times its weight. */
typedef struct {
    double weights[FL_MAX_PLANES];
    double bias;
} fl_affine;

/* For one component of `out`. Primaries and transfer are not converted. YUV with no matrix tag counts as
 * BT.601, as it does in FFmpeg. Missing alpha is opaque. */
fl_affine fl_colour_affine(const fl_format *in, const fl_format *out, int component);

FL_END_C
