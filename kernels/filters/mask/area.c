#include "filters/mask/area.h"

#include <string.h>

/* The stencil's pixels that a frame's pixel overlaps, along one side: from the first, up to the end. */
static int first_under(int position, int frame_side, int stencil_side)
{
    return position * stencil_side / frame_side;
}

static int end_under(int position, int frame_side, int stencil_side)
{
    return fl_divide_up((position + 1) * stencil_side, frame_side);
}

/* Sets the pixels of row y that overlap any stencil pixel of that value. */
static void cover_by_stencil(const fl_stencil *stencil, uint8_t value, fl_plane cover, int y)
{
    uint8_t found[FL_MAX_SIDE], *row = fl_row(cover, y);
    const int width = stencil->width, bottom = end_under(y, cover.height, stencil->height);
    memset(found, 0, width);
    for (int from_y = first_under(y, cover.height, stencil->height); from_y < bottom; from_y++)
        for (int x = 0; x < width; x++)
            found[x] |= stencil->marks[(size_t)from_y * width + x] == value;
    for (int x = 0; x < cover.width; x++)
        for (int from_x = first_under(x, cover.width, width); from_x < end_under(x, cover.width, width);
             from_x++)
            row[x] |= found[from_x];
}

void fl_area_cover(const fl_area *area, fl_plane cover)
{
    uint8_t taken[FL_MAX_SIDE];
    for (int y = 0; y < cover.height; y++) {
        uint8_t *row = fl_row(cover, y);
        if (area->stencil)
            cover_by_stencil(area->stencil, !area->invert, cover, y);
        else
            memset(row, area->invert, cover.width);
        if (!area->polygon)
            continue;
        fl_polygon_row(area->polygon, area->invert ? FL_PIXELS_WITHIN : FL_PIXELS_TOUCHED, cover.width,
                       cover.height, y, taken);
        for (int x = 0; x < cover.width; x++)
            row[x] = taken[x] ? !area->invert : row[x];
    }
}

void fl_area_cover_chroma(fl_plane chroma, fl_plane luma, const fl_format *format)
{
    const int shift_x = format->chroma_shift_x;
    for (int y = 0; y < luma.height; y++) {
        const uint8_t *from = fl_row(luma, y);
        uint8_t *to = fl_row(chroma, y >> format->chroma_shift_y);
        for (int x = 0; x < luma.width; x++)
            to[x >> shift_x] |= from[x];
    }
}
