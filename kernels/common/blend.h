/* Lays one colour over another, neither premultiplied. Opacities run from 0 to 1. Levels are mixed as they
 * are stored, as other video tools do. Valid as C17 and as CUDA. */
#pragma once

#include "base/picture.h"

/* Over what is opaque. With white for `over`, it also gives an alpha plane's new level. */
FL_PIXEL_FN float fl_blend(float under, float over, float opacity)
{
    return under + (over - under) * opacity;
}

typedef struct {
    float level, opacity;
} fl_layer;

/* Over what may be transparent, and then counts for less. */
FL_PIXEL_FN fl_layer fl_blend_layers(fl_layer under, fl_layer over)
{
    const float opacity = fl_blend(under.opacity, 1, over.opacity);
    const fl_layer both = { fl_blend(under.level, over.level, opacity > 0 ? over.opacity / opacity : 0),
                            opacity };
    return both;
}

/* The sum of four samples of a full-size plane that lie under sample x, y of a plane with those chroma
 * shifts. Where fewer do, they count more than once. */
FL_PIXEL_FN int fl_sum_under(fl_plane plane, int x, int y, int shift_x, int shift_y, int bytes)
{
    const int left = x << shift_x, right = shift_x ? fl_min(left + 1, plane.width - 1) : left,
              top = y << shift_y;
    const uint8_t *upper = fl_row(plane, top),
                  *lower = fl_row(plane, fl_min(top + shift_y, plane.height - 1));
    return fl_load(upper, left, bytes) + fl_load(upper, right, bytes) + fl_load(lower, left, bytes) +
           fl_load(lower, right, bytes);
}
