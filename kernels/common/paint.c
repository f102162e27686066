#include "common/paint.h"

#include <string.h>

#include "backend/parallel.h"

typedef struct {
    const fl_work *work;
    fl_plane mask;
    int size;
} walk;

fl_pen fl_pen_for(const fl_format *format)
{
    const uint8_t others = format->model == FL_GRAY ? 255 : 0;
    return (fl_pen){ fl_colour_levels((fl_colour){ others, 255, others, 255 }, format),
                     2 * fl_max(fl_min(format->width, format->height) / 500, 1) };
}

static void fill(fl_plane plane, fl_rect rect, int level, int bytes)
{
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            fl_store(fl_row(plane, y), x, bytes, level);
}

void fl_outline_cpu(const fl_work *work, const fl_regions *regions, fl_pen pen)
{
    const fl_format *format = &work->in.format;
    const int bytes = fl_sample_bytes(format);
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        if (!out.data)
            continue;
        fl_plane_copy_rect(out, 0, 0, work->in.planes[p], (fl_rect){ 0, 0, out.width, out.height }, bytes);
        for (int i = 0; i < 4 * regions->count; i++)
            fill(out, fl_outline_stroke(regions->items[i / 4], i % 4, pen.thickness, format, p),
                 pen.levels.at[p], bytes);
    }
}

static bool holds_true(fl_plane mask, fl_rect square)
{
    for (int y = square.y; y < square.y + square.height; y++)
        if (memchr(fl_row(mask, y) + square.x, 1, square.width))
            return true;
    return false;
}

static int mean_of(fl_plane plane, fl_rect square, int bytes)
{
    const int count = square.width * square.height;
    int sum = count / 2;
    for (int y = square.y; y < square.y + square.height; y++)
        for (int x = square.x; x < square.x + square.width; x++)
            sum += fl_load(fl_row(plane, y), x, bytes);
    return sum / count;
}

static void pixelate_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_format *format = &w->work->in.format;
    const int columns = fl_divide_up(format->width, w->size), bytes = fl_sample_bytes(format);
    for (int i = band.top * columns; i < band.bottom * columns; i++) {
        const bool is_hidden =
            holds_true(w->mask, fl_square_in(w->mask, i % columns, i / columns, w->size, 0, 0));
        for (int p = 0; p < FL_MAX_PLANES; p++) {
            const fl_plane out = w->work->out.planes[p], in = w->work->in.planes[p];
            const fl_rect square = fl_square_in(out, i % columns, i / columns, w->size, fl_shift_x(format, p),
                                                fl_shift_y(format, p));
            if (out.data && is_hidden)
                fill(out, square, mean_of(in, square, bytes), bytes);
            else if (out.data)
                fl_plane_copy_rect(out, square.x, square.y, in, square, bytes);
        }
    }
}

void fl_pixelate_cpu(const fl_work *work, fl_plane mask, int size)
{
    fl_for_bands(fl_divide_up(mask.height, size), fl_band_count(mask.width, mask.height, size), pixelate_band,
                 &(walk){ work, mask, size });
}
