#include "filters/edges/edges.h"

#include "backend/parallel.h"

FL_PIXEL_FN void flatten_row(const fl_edges_job *job, int y, bool is_rgb, bool has_alpha, int bytes)
{
    const fl_plane *in = job->in.planes;
    const uint8_t *const rows[3] = { fl_row(in[0], y), fl_row(in[is_rgb], y), fl_row(in[2 * is_rgb], y) };
    const uint8_t *alpha = has_alpha ? fl_row(in[fl_colour_count(&job->in.format)], y) : NULL;
    uint8_t *restrict out = fl_row(job->brightness, y);
    const fl_edges_scale scale = job->scale;
    const int width = in[0].width;
    for (int x = 0; x < width; x++) {
        int luma = fl_load(rows[0], x, bytes);
        if (is_rgb)
            luma = (int)fl_luma_of_rgb(luma, fl_load(rows[1], x, bytes), fl_load(rows[2], x, bytes));
        fl_store(out, x, bytes,
                 has_alpha ? fl_edges_over_black(luma, fl_load(alpha, x, bytes), scale) : luma);
    }
}

FL_PIXEL_FN void flatten_any_row(const fl_edges_job *job, int y, int bytes)
{
    if (job->in.format.model != FL_RGB)
        flatten_row(job, y, false, true, bytes);
    else if (job->in.format.has_alpha)
        flatten_row(job, y, true, true, bytes);
    else
        flatten_row(job, y, true, false, bytes);
}

FL_VECTORISED static void flatten_band(const void *context, fl_band band)
{
    const fl_edges_job *job = context;
    for (int y = band.top; y < band.bottom; y++) {
        if (job->in.format.depth == 8)
            flatten_any_row(job, y, 1);
        else
            flatten_any_row(job, y, 2);
    }
}

FL_PIXEL_FN fl_sobel_line line_at(const uint8_t *row, int x, int bytes)
{
    return fl_sobel_line_of(fl_load(row, x - 1, bytes), fl_load(row, x, bytes), fl_load(row, x + 1, bytes));
}

FL_PIXEL_FN void sobel_row(uint8_t *restrict out, const uint8_t *const *lines, int width,
                           fl_edges_scale scale, int bytes)
{
    const uint8_t *above = lines[-1], *middle = lines[0], *below = lines[1];
    for (int x = 0; x < width; x++)
        fl_store(out, x, bytes,
                 fl_sobel_level(line_at(above, x, bytes), line_at(middle, x, bytes), line_at(below, x, bytes),
                                scale));
}

FL_VECTORISED static void make_row(const void *context, uint8_t *restrict out, const uint8_t *const *lines,
                                   int width)
{
    const fl_edges_job *job = context;
    if (job->in.format.depth == 8)
        sobel_row(out, lines, width, job->scale, 1);
    else
        sobel_row(out, lines, width, job->scale, 2);
}

void fl_edges_cpu(const fl_edges_job *job)
{
    const fl_plane_set plane = { { job->brightness }, { job->out }, 1, job->in.format.depth };
    if (job->flattens)
        fl_for_bands(job->out.height, fl_band_count(job->out.width, job->out.height, 1), flatten_band, job);
    fl_for_neighbours(&plane, (fl_radii){ 1, 1 }, job->scratch, make_row, job);
}
