/* Where things lie in a frame, for planning. Threads: any. */
#pragma once

#include <math.h>

#include "base/option.h"
#include "base/picture.h"

typedef struct {
    double x, y;
} fl_point;

/* As fl_position_pixels, but `margin` away from an edge that the position names. */
static inline int fl_position_with_margin(fl_position position, int size, int whole, int margin)
{
    const int inwards = position.anchor == FL_AT_START ? margin : position.anchor == FL_AT_END ? -margin : 0;
    return fl_position_pixels(position, size, whole) + inwards;
}

/* All zero if nothing is left. */
static inline fl_rect fl_clip_to_frame(fl_rect box, const fl_format *frame)
{
    const int left = fl_max(box.x, 0), top = fl_max(box.y, 0);
    const int width = fl_min(box.x + box.width, frame->width) - left,
              height = fl_min(box.y + box.height, frame->height) - top;
    return width > 0 && height > 0 ? (fl_rect){ left, top, width, height } : (fl_rect){ 0 };
}

/* A pixel's width over its height; no more extreme than H.264 can state. */
static inline double fl_pixel_stretch(const fl_format *format)
{
    const fl_ratio pixel = format->pixel_shape;
    const double stretch = pixel.num > 0 && pixel.den > 0 ? (double)pixel.num / pixel.den : 1;
    return fmin(fmax(stretch, 1.0 / UINT16_MAX), UINT16_MAX);
}

/* Along one side, how many pixels a plane's first sample lies past the first pixel. */
static inline double fl_first_sample_offset(int shift, bool cosited)
{
    return shift && !cosited ? 0.5 : 0;
}
