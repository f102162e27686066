/* Shows what a detector has found, on a copy of the picture. All leave out the planes that a work does. */
#pragma once

#include "common/colour.h"
#include "common/regions.h"

FL_BEGIN_C

typedef struct {
    fl_levels levels;
    int thickness; /* Even, in luma pixels. */
} fl_pen;

/* Green, or white on a gray picture. */
fl_pen fl_pen_for(const fl_format *format);

/* One of the four strokes just inside a region's box, in the samples of a plane. */
FL_PIXEL_FN fl_rect fl_outline_stroke(fl_region box, int side, int thickness, const fl_format *format,
                                      int plane)
{
    const int shift_x = fl_shift_x(format, plane), shift_y = fl_shift_y(format, plane);
    const int left = (side == 1 ? fl_max(box.right + 1 - thickness, box.left) : box.left) >> shift_x;
    const int right = (side == 0 ? fl_min(box.left - 1 + thickness, box.right) : box.right) >> shift_x;
    const int top = (side == 3 ? fl_max(box.bottom + 1 - thickness, box.top) : box.top) >> shift_y;
    const int bottom = (side == 2 ? fl_min(box.top - 1 + thickness, box.bottom) : box.bottom) >> shift_y;
    const fl_rect stroke = { left, top, right + 1 - left, bottom + 1 - top };
    return stroke;
}

/* The samples of a plane in one square of a grid, whose `size` is even. */
FL_PIXEL_FN fl_rect fl_square_in(fl_plane plane, int column, int row, int size, int shift_x, int shift_y)
{
    const int x = column * size >> shift_x, y = row * size >> shift_y;
    const fl_rect square = { x, y, fl_min(size >> shift_x, plane.width - x),
                             fl_min(size >> shift_y, plane.height - y) };
    return square;
}

enum { FL_MOST_SQUARE = 128 }; /* Its sum then fits an int. */

void fl_outline_cpu(const fl_work *work, const fl_regions *regions, fl_pen pen);
void fl_outline_cuda(fl_stream *stream, const fl_work *work, const fl_regions *regions, fl_pen pen);

/* Each square that holds a true pixel of the mask becomes its own mean. */
void fl_pixelate_cpu(const fl_work *work, fl_plane mask, int size);
void fl_pixelate_cuda(fl_stream *stream, const fl_work *work, fl_plane mask, int size);

FL_END_C
