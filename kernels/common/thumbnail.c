#include "common/thumbnail.h"

#include <string.h>

#include "backend/parallel.h"

enum { STRIP = 2048 }; /* Columns whose sums stay in the first cache. */

typedef struct {
    uint16_t *samples;
    fl_thumbnail shape;
    const fl_picture *in;
} walk;

fl_thumbnail fl_thumbnail_for(const fl_format *format, int most_across, int least_cell)
{
    const int cell = fl_max(fl_divide_up(fl_max(format->width, format->height), most_across), least_cell);
    const int across = fl_min(cell, format->width), down = fl_min(cell, format->height);
    const bool is_full = format->full_range || format->model == FL_RGB;
    const int black = is_full ? 0 : 16 << (format->depth - 8);
    const double gain =
        (double)FL_THUMBNAIL_WHITE / (is_full ? fl_white(format) : 219 << (format->depth - 8));
    return (fl_thumbnail){ across,
                           down,
                           format->width / across,
                           format->height / down,
                           (float)(gain / (across * down)),
                           (float)(-black * gain) };
}

FL_PIXEL_FN void sum_columns(uint32_t *restrict sums, const fl_picture *in, int plane, fl_rect strip)
{
    if (in->format.depth > 8) {
        memset(sums, 0, strip.width * sizeof *sums);
        for (int y = strip.y; y < strip.y + strip.height; y++) {
            const uint16_t *row = fl_row16(in->planes[plane], y) + strip.x;
            for (int x = 0; x < strip.width; x++)
                sums[x] += row[x];
        }
        return;
    }
    uint16_t narrow[STRIP]; /* Twice as many fit a vector. */
    memset(narrow, 0, strip.width * sizeof *narrow);
    for (int y = strip.y; y < strip.y + strip.height; y++) {
        const uint8_t *row = fl_row(in->planes[plane], y) + strip.x;
        for (int x = 0; x < strip.width; x++)
            narrow[x] += row[x];
    }
    for (int x = 0; x < strip.width; x++)
        sums[x] = narrow[x];
}

FL_PIXEL_FN void sum_cells(uint32_t *restrict cells, const uint32_t *columns, int count, int cell_width)
{
    for (int i = 0; i < count; i++) {
        uint32_t sum = 0;
        for (int x = 0; x < cell_width; x++)
            sum += columns[i * cell_width + x];
        cells[i] = sum;
    }
}

/* Narrow cells are many, and quick only with a constant width. */
FL_PIXEL_FN void sum_any_cells(uint32_t *cells, const uint32_t *columns, int count, int cell_width)
{
    if (cell_width == 1)
        sum_cells(cells, columns, count, 1);
    else if (cell_width == 2)
        sum_cells(cells, columns, count, 2);
    else if (cell_width == 3)
        sum_cells(cells, columns, count, 3);
    else if (cell_width == 4)
        sum_cells(cells, columns, count, 4);
    else if (cell_width == 5)
        sum_cells(cells, columns, count, 5);
    else if (cell_width == 6)
        sum_cells(cells, columns, count, 6);
    else
        sum_cells(cells, columns, count, cell_width);
}

FL_VECTORISED static void reduce_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_thumbnail shape = w->shape;
    const int cells_in_strip = STRIP / shape.cell_width;
    uint32_t luma[STRIP] = { 0 }, green[STRIP], blue[STRIP], cells[STRIP];
    for (int row = band.top; row < band.bottom; row++) {
        for (int first = 0; first < shape.columns; first += cells_in_strip) {
            const int count = fl_min(cells_in_strip, shape.columns - first);
            const fl_rect strip = { first * shape.cell_width, row * shape.cell_height,
                                    count * shape.cell_width, shape.cell_height };
            sum_columns(luma, w->in, 0, strip);
            if (w->in->format.model == FL_RGB) {
                sum_columns(green, w->in, 1, strip);
                sum_columns(blue, w->in, 2, strip);
                for (int x = 0; x < strip.width; x++)
                    luma[x] = fl_thumbnail_luma(luma[x], green[x], blue[x]);
            }
            sum_any_cells(cells, luma, count, shape.cell_width);
            uint16_t *samples = w->samples + row * shape.columns + first;
            for (int i = 0; i < count; i++)
                samples[i] = fl_thumbnail_sample(shape, cells[i]);
        }
    }
}

void fl_thumbnail_cpu(uint16_t *samples, fl_thumbnail shape, const fl_picture *in)
{
    fl_for_bands(shape.rows, fl_band_count(in->format.width, in->format.height, shape.cell_height),
                 reduce_band, &(walk){ samples, shape, in });
}
