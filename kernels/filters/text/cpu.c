#include "filters/text/text.h"

#include "backend/parallel.h"

typedef struct {
    const fl_text_job *job;
    int plane;
    fl_rect box;
} walk;

/* Made for a constant `shift_x` and `bytes`. */
FL_PIXEL_FN void blend_opaque(const walk *w, int y, int shift_x, int bytes)
{
    const fl_format *format = &w->job->in.format;
    const fl_text_colours colours = w->job->colours[w->plane];
    const fl_plane ink = fl_label_ink(w->job->label);
    const int shift_y = fl_shift_y(format, w->plane), top = (y - w->box.y) << shift_y,
              white = fl_white(format);
    const uint8_t *restrict upper = fl_row(ink, top), *restrict lower =
                                                          fl_row(ink, fl_min(top + shift_y, ink.height - 1));
    uint8_t *restrict out = fl_row(w->job->out.planes[w->plane], y) + (size_t)w->box.x * bytes;
    const int whole = ink.width >> shift_x, step = 1 << shift_x;
    for (int x = 0; x < whole; x++) {
        const int sum =
            upper[step * x] + upper[step * x + shift_x] + lower[step * x] + lower[step * x + shift_x];
        fl_store(out, x, bytes, fl_text_sample(colours, fl_load(out, x, bytes), sum, white));
    }
    if (whole < w->box.width)
        fl_store(out, whole, bytes,
                 fl_text_sample(colours, fl_load(out, whole, bytes),
                                fl_sum_under(ink, whole, y - w->box.y, shift_x, shift_y, 1), white));
}

static void blend_with_alpha(const walk *w, int y)
{
    const fl_format *format = &w->job->in.format;
    const fl_plane ink = fl_label_ink(w->job->label), alpha = w->job->in.planes[fl_colour_count(format)];
    const int shift_x = fl_shift_x(format, w->plane), shift_y = fl_shift_y(format, w->plane),
              bytes = fl_sample_bytes(format);
    uint8_t *out = fl_row(w->job->out.planes[w->plane], y);
    for (int x = w->box.x; x < w->box.x + w->box.width; x++)
        fl_store(out, x, bytes,
                 fl_text_sample_with_alpha(w->job->colours[w->plane], fl_load(out, x, bytes),
                                           fl_sum_under(alpha, x, y, shift_x, shift_y, bytes),
                                           fl_sum_under(ink, x - w->box.x, y - w->box.y, shift_x, shift_y, 1),
                                           fl_white(format)));
}

FL_VECTORISED static void draw_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_format *format = &w->job->in.format;
    const fl_plane out = w->job->out.planes[w->plane];
    const int bytes = fl_sample_bytes(format), shift_x = fl_shift_x(format, w->plane);
    for (int y = band.top; y < band.bottom; y++) {
        fl_plane_copy_rect(out, 0, y, w->job->in.planes[w->plane], (fl_rect){ 0, y, out.width, 1 }, bytes);
        if (y < w->box.y || y >= w->box.y + w->box.height)
            continue;
        if (fl_text_minds_alpha(format, w->plane))
            blend_with_alpha(w, y);
        else if (bytes == 1)
            shift_x ? blend_opaque(w, y, 1, 1) : blend_opaque(w, y, 0, 1);
        else
            shift_x ? blend_opaque(w, y, 1, 2) : blend_opaque(w, y, 0, 2);
    }
}

void fl_text_cpu(const fl_text_job *job)
{
    const fl_format *format = &job->in.format;
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = job->out.planes[p];
        if (out.data)
            fl_for_bands(
                out.height, fl_band_count(out.width, out.height, 1), draw_band,
                &(walk){ job, p, fl_label_box(job->label, fl_shift_x(format, p), fl_shift_y(format, p)) });
    }
}
