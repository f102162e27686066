#include "filters/mask/mask.h"

#include <string.h>

#include "backend/parallel.h"

typedef struct {
    const fl_mask_plane *plane;
    fl_mask_style style;
    int bytes;
} walk;

FL_PIXEL_FN void sum_columns(const fl_mask_plane *plane, int row, int bytes)
{
    uint32_t *restrict sums = (uint32_t *)fl_row(plane->sums, row);
    const int width = plane->in.width, bottom = fl_cell_end(plane->down, row);
    memset(sums, 0, width * sizeof *sums);
    for (int y = row * plane->down.size; y < bottom; y++) {
        const uint8_t *restrict in = fl_row(plane->in, y);
        for (int x = 0; x < width; x++)
            sums[x] += fl_load(in, x, bytes);
    }
}

FL_VECTORISED static void make_strips(const void *context, fl_band band)
{
    const walk *w = context;
    for (int row = band.top; row < band.bottom; row++) {
        if (w->bytes == 1)
            sum_columns(w->plane, row, 1);
        else
            sum_columns(w->plane, row, 2);
        for (int column = 0; column < w->plane->across.count; column++)
            fl_mask_store_mean(w->plane, column, row);
        for (int x = 0; x < w->plane->in.width; x++)
            fl_mask_store_strip(w->plane, x, row, w->style, w->bytes);
    }
}

FL_PIXEL_FN void cover_row(const fl_mask_plane *plane, int y, fl_mask_style style, int bytes)
{
    const uint8_t *restrict in = fl_row(plane->in, y), *restrict cover = fl_row(plane->cover, y);
    uint8_t *restrict out = fl_row(plane->out, y);
    const int width = plane->out.width, level = plane->level;
    if (style == FL_MASK_FILL) {
        for (int x = 0; x < width; x++) {
            const int sample = fl_load(in, x, bytes);
            fl_store(out, x, bytes, cover[x] ? level : sample);
        }
        return;
    }
    const fl_spread spread = fl_spread_at(plane->down, y, style);
    const uint8_t *restrict above = fl_row(plane->strips, spread.cells[0]),
                            *restrict at = fl_row(plane->strips, spread.cells[1]),
                            *restrict below = fl_row(plane->strips, spread.cells[2]);
    for (int x = 0; x < width; x++) {
        const int sample = fl_load(in, x, bytes);
        const int mixed =
            fl_spread_mix(spread, fl_load(above, x, bytes), fl_load(at, x, bytes), fl_load(below, x, bytes));
        /* GCC would put the mixing behind a branch, and then not vectorise it. */
        fl_store(out, x, bytes, sample ^ ((sample ^ mixed) & -cover[x]));
    }
}

FL_VECTORISED static void cover_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_mask_plane *plane = w->plane;
    for (int y = band.top; y < band.bottom; y++) {
        if (!memchr(fl_row(plane->cover, y), 1, plane->out.width))
            fl_plane_copy_rect(plane->out, 0, y, plane->in, (fl_rect){ 0, y, plane->out.width, 1 }, w->bytes);
        else if (w->bytes == 1)
            cover_row(plane, y, w->style, 1);
        else
            cover_row(plane, y, w->style, 2);
    }
}

void fl_mask_cpu(const fl_mask_job *job)
{
    for (const fl_mask_plane *plane = job->planes; plane < job->planes + FL_MAX_PLANES; plane++) {
        if (!plane->out.data)
            continue;
        const walk w = { plane, job->style, fl_sample_bytes(&job->format) };
        const int bands = fl_band_count(plane->out.width, plane->out.height, 1);
        if (job->style != FL_MASK_FILL)
            fl_for_bands(plane->down.count, fl_min(bands, plane->down.count), make_strips, &w);
        fl_for_bands(plane->out.height, bands, cover_band, &w);
    }
}
