/* Luma goes through one curve and chroma through another. The state holds both as tables; without gamma they
 * are straight lines, which the CPU works out faster than it looks them up. */
#pragma once

#include "common/colour.h"
#include "common/plane_set.h"

FL_BEGIN_C

enum { FL_LUMA_CURVE, FL_CHROMA_CURVE, FL_CURVES };

/* Taken about a pivot, so that a steep one loses no precision. */
typedef struct {
    float pivot, slope, at_pivot;
    int lowest, highest;
} fl_color_line;

typedef struct {
    fl_color_line lines[FL_CURVES];
    bool has_gamma;
} fl_color_curves;

FL_PIXEL_FN int fl_color_on_line(fl_color_line line, int level)
{
    const float exact = ((float)level - line.pivot) * line.slope + line.at_pivot;
    return fl_clamp((int)(exact + 0.5F), line.lowest, line.highest);
}

/* A table has an entry for all that a sample's bytes can hold, so no input can reach past it. */
FL_PIXEL_FN size_t fl_color_table_bytes(int bytes)
{
    return (size_t)bytes << 8 * bytes;
}

/* One of red, green and blue: its distance from the luma is its chroma. */
FL_PIXEL_FN int fl_color_component(int level, int luma, int new_luma, float saturation, int white)
{
    return fl_round_level((float)new_luma + (float)(level - luma) * saturation, white);
}

void fl_color_cpu(const fl_work *work);
void fl_color_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
