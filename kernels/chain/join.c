#include "chain/join.h"

#include "backend/parallel.h"

typedef struct {
    const fl_work *work;
    int plane;
} walk;

static fl_status plan(fl_step *step, fl_error *err)
{
    step->out.width = ((const fl_join *)step->params)->width;
    for (int p = 0; p < FL_MAX_PLANES; p++)
        step->reads[p] = 1U << p | 1U << (FL_SECOND + p);
    step->cpu_ns_per_pixel = 0.4;
    return fl_step_check_size(step, "--compare side", err);
}

static void join_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_work *work = w->work;
    const fl_join *join = work->params;
    const fl_plane out = work->out.planes[w->plane];
    const int shift = fl_shift_x(&work->out.format, w->plane), bytes = fl_sample_bytes(&work->out.format);
    const int seam = join->seam >> shift, rows = band.bottom - band.top;
    fl_plane_copy_rect(out, 0, band.top, work->in.planes[w->plane], (fl_rect){ 0, band.top, seam, rows },
                       bytes);
    fl_plane_copy_rect(out, seam, band.top, work->second[w->plane],
                       (fl_rect){ seam - (join->offset >> shift), band.top, out.width - seam, rows }, bytes);
}

static void run_cpu(const fl_work *work)
{
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        if (out.data)
            fl_for_bands(out.height, fl_band_count(out.width, out.height, 1), join_band, &(walk){ work, p });
    }
}

const fl_filter fl_step_join = {
    .name = "join",
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(fl_join_cuda),
};
