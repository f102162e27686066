#include "chain/alpha.h"

#include "backend/parallel.h"

typedef struct {
    const fl_weighing_job *job;
    int plane;
} walk;

FL_PIXEL_FN void weigh_row(const walk *w, int y, fl_weighing_kind kind, int in_bytes, int out_bytes)
{
    const fl_weighed_plane plane = w->job->planes[w->plane];
    const fl_weighing how = plane.how;
    const int white = w->job->white;
    const uint8_t *in = fl_row(plane.in, y), *weights = fl_row(plane.weights, y);
    uint8_t *restrict out = fl_row(plane.out, y);
    if (how.shift_x || how.shift_y) {
        for (int x = 0; x < plane.out.width; x++) {
            const int weight = fl_sum_under(plane.weights, x, y, how.shift_x, how.shift_y, in_bytes);
            fl_store(out, x, out_bytes, fl_weighed_level(kind, how, fl_load(in, x, in_bytes), weight, white));
        }
        return;
    }
    for (int x = 0; x < plane.out.width; x++)
        fl_store(
            out, x, out_bytes,
            fl_weighed_level(kind, how, fl_load(in, x, in_bytes), 4 * fl_load(weights, x, in_bytes), white));
}

FL_PIXEL_FN void weigh_band(const walk *w, fl_band band, int in_bytes, int out_bytes)
{
    const fl_weighing_kind kind = w->job->planes[w->plane].how.kind;
    for (int y = band.top; y < band.bottom; y++) {
        if (kind == FL_MULTIPLY)
            weigh_row(w, y, FL_MULTIPLY, in_bytes, out_bytes);
        else if (kind == FL_DIVIDE)
            weigh_row(w, y, FL_DIVIDE, in_bytes, out_bytes);
        else if (kind == FL_TAKE_WEIGHT)
            weigh_row(w, y, FL_TAKE_WEIGHT, in_bytes, out_bytes);
        else
            weigh_row(w, y, FL_RESCALE, in_bytes, out_bytes);
    }
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    if (w->job->in_bytes == 1 && w->job->out_bytes == 1)
        weigh_band(w, band, 1, 1);
    else if (w->job->in_bytes == 1)
        weigh_band(w, band, 1, 2);
    else if (w->job->out_bytes == 1)
        weigh_band(w, band, 2, 1);
    else
        weigh_band(w, band, 2, 2);
}

void fl_weigh_cpu(const fl_work *work)
{
    const fl_weighing_job job = fl_weighing_job_for(work);
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        if (out.data)
            fl_for_bands(out.height, fl_band_count(out.width, out.height, 1), walk_band, &(walk){ &job, p });
    }
}
