/* What stirs the field and what shows it, for one pixel. Valid as C17 and as CUDA. */
#pragma once

#include "filters/wave/wave.h"

FL_PIXEL_FN double fl_wave_get(fl_plane plane, int x, int y, int bytes)
{
    return bytes == 4 ? ((const float *)fl_row(plane, y))[x] : ((const double *)fl_row(plane, y))[x];
}

FL_PIXEL_FN void fl_wave_set(fl_plane plane, int x, int y, int bytes, double value)
{
    if (bytes == 4)
        ((float *)fl_row(plane, y))[x] = (float)value;
    else
        ((double *)fl_row(plane, y))[x] = value;
}

/* With the border repeated. */
FL_PIXEL_FN float fl_wave_near(fl_plane plane, int x, int y, int bytes)
{
    const uint8_t *row = fl_row(plane, fl_clamp(y, 0, plane.height - 1));
    x = fl_clamp(x, 0, plane.width - 1);
    return bytes == 4 ? ((const float *)row)[x] : (float)((const double *)row)[x];
}

/* For a cell, before any pixel is stirred. */
FL_PIXEL_FN void fl_wave_sense(const fl_wave_stir *stir, int column, int row)
{
    const float noise = 0.01F, gain = 0.2F;
    const int left = column * stir->cell, right = fl_min(left + stir->cell, stir->picture.width);
    const int top = row * stir->cell, bottom = fl_min(top + stir->cell, stir->picture.height);
    uint64_t sum = 0;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            sum += fl_load(fl_row(stir->picture, y), x, stir->depth == 8 ? 1 : 2);
    const float level =
        (float)sum / (float)((right - left) * (bottom - top)) / (float)((1 << stir->depth) - 1);
    float *last = (float *)fl_row(stir->levels, row) + column;
    const float change = stir->is_first ? 0 : level - *last;
    ((float *)fl_row(stir->pushes, row))[column] = gain * (change > noise    ? change - noise
                                                           : change < -noise ? change + noise
                                                                             : 0);
    *last = level;
}

/* Smooth between the cells' centres: a sharp push would excite waves too short for the grid. */
FL_PIXEL_FN float fl_wave_push(const fl_wave_stir *stir, int x, int y)
{
    const int cell = stir->cell, from_x = x + cell / 2, from_y = y + cell / 2, column = from_x / cell,
              row = from_y / cell;
    float across = (float)(from_x - column * cell) / (float)cell,
          down = (float)(from_y - row * cell) / (float)cell;
    across = across * across * (3 - 2 * across);
    down = down * down * (3 - 2 * down);
    const float above = (1 - across) * fl_wave_near(stir->pushes, column - 1, row - 1, 4) +
                        across * fl_wave_near(stir->pushes, column, row - 1, 4);
    const float below = (1 - across) * fl_wave_near(stir->pushes, column - 1, row, 4) +
                        across * fl_wave_near(stir->pushes, column, row, 4);
    return (1 - down) * above + down * below;
}

FL_PIXEL_FN float fl_wave_drop(const fl_wave_stir *stir, int x, int y)
{
    const float across = (float)(x - stir->drop_x) / (float)stir->drop_radius,
                down = (float)(y - stir->drop_y) / (float)stir->drop_radius;
    const float inside = 1 - across * across - down * down;
    return inside > 0 ? 3 * inside * inside * inside : 0;
}

FL_PIXEL_FN void fl_wave_stir_at(const fl_wave_stir *stir, int x, int y)
{
    const fl_wave_field field = stir->field;
    const int last_x = field.heights.width - 1, last_y = field.heights.height - 1;
    const bool moves = x > 0 && x < last_x && y > 0 && y < last_y;
    double height = stir->is_first ? 0 : fl_wave_get(field.heights, x, y, field.bytes), speed = 0;
    if (moves && stir->kind == FL_WAVE_PLUCK) {
        /* Peaks at 0.75, so that no later height passes 1. At rest, the first step is half a usual one. */
        const double unit = 12 / ((double)last_x * last_x * last_y * last_y), across = x * (last_x - x),
                     down = y * (last_y - y);
        height = unit * across * down;
        speed = stir->courant * stir->courant * unit * (across + down);
    } else if (moves) {
        height += stir->kind == FL_WAVE_DROP ? fl_wave_drop(stir, x, y) : fl_wave_push(stir, x, y);
    }
    fl_wave_set(field.heights, x, y, field.bytes, height);
    if (stir->is_first)
        fl_wave_set(field.speeds, x, y, field.bytes, speed);
}

/* In 32nds of a sample, and inside the plane. */
FL_PIXEL_FN int fl_wave_displace(int position, float by, int size)
{
    const float wanted = ((float)position + by) * 32 + 0.5F, most = (float)(size - 1) * 32;
    return (int)(wanted < 0 ? 0 : wanted > most ? most : wanted);
}

FL_PIXEL_FN int fl_wave_refract(const fl_wave_view *view, int x, int y, int bytes)
{
    const fl_plane heights = view->field.heights, in = view->in;
    const int luma_x = x << view->shift_x, luma_y = y << view->shift_y, real = view->field.bytes;
    const float rise_x =
        fl_wave_near(heights, luma_x + 1, luma_y, real) - fl_wave_near(heights, luma_x - 1, luma_y, real);
    const float rise_y =
        fl_wave_near(heights, luma_x, luma_y + 1, real) - fl_wave_near(heights, luma_x, luma_y - 1, real);
    const int from_x = fl_wave_displace(x, rise_x * view->bend * (view->shift_x ? 0.25F : 0.5F), in.width);
    const int from_y = fl_wave_displace(y, rise_y * view->bend * (view->shift_y ? 0.25F : 0.5F), in.height);
    const int left = from_x >> 5, right = fl_min(left + 1, in.width - 1), across = from_x & 31,
              down = from_y & 31;
    const uint8_t *upper = fl_row(in, from_y >> 5),
                  *lower = fl_row(in, fl_min((from_y >> 5) + 1, in.height - 1));
    const int above = (32 - across) * fl_load(upper, left, bytes) + across * fl_load(upper, right, bytes);
    const int below = (32 - across) * fl_load(lower, left, bytes) + across * fl_load(lower, right, bytes);
    return ((32 - down) * above + down * below + 512) >> 10;
}

FL_PIXEL_FN void fl_wave_show_at(const fl_wave_view *view, int x, int y, int bytes)
{
    const int white = (1 << view->depth) - 1;
    if (view->in.data) {
        fl_store(fl_row(view->out, y), x, bytes, fl_wave_refract(view, x, y, bytes));
        return;
    }
    const float height = fl_wave_near(view->field.heights, x, y, view->field.bytes);
    fl_store(fl_row(view->out, y), x, bytes,
             height > 1    ? white
             : height < -1 ? 0
                           : fl_round_level((height + 1) * 0.5F * (float)white, white));
}
