#include "filters/median/median.h"

typedef struct {
    int radius;
} params;

static const fl_option options[] = {
    { FL_OPTION_INT(params, radius), .min = 1, .max = FL_MEDIAN_MOST_RADIUS, .initial = 1,
      .help = "How far the square reaches from its centre, in luma pixels" },
    { 0 },
};

static fl_radii radii_for(const params *wanted, const fl_format *format, int plane)
{
    return (fl_radii){ fl_divide_up(wanted->radius, 1 << fl_shift_x(format, plane)),
                       fl_divide_up(wanted->radius, 1 << fl_shift_y(format, plane)) };
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    const int side = 2 * wanted->radius + 1;
    fl_step_planes_apart(step);
    step->mixing = FL_AVERAGES;
    if (step->backend == FL_BACKEND_CPU)
        fl_step_need_scratch(step, fl_neighbours_scratch(fl_plane_shape(&step->in, 0),
                                                         radii_for(wanted, &step->in, 0), step->in.depth));
    step->cpu_ns_per_pixel = wanted->radius == 1 ? 0.2 : 2 + 0.12 * side * side;
    return FL_OK;
}

static void run_cpu(const fl_work *work)
{
    for (int p = 0; p < 2; p++) {
        const fl_plane_set planes = fl_work_planes(work, p == 1);
        fl_median_cpu(&planes, radii_for(work->params, &work->in.format, p), work->scratch);
    }
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    for (int p = 0; p < 2; p++) {
        const fl_plane_set planes = fl_work_planes(work, p == 1);
        fl_median_cuda(stream, &planes, radii_for(work->params, &work->in.format, p));
    }
}
#endif

const fl_filter fl_filter_median = {
    .name = "median",
    .help = "Remove specks and keep edges: the median of a square",
    .details =
        "Exact, for each plane alone. Subsampled chroma takes half the radius, rounded up. Radius 1 is by "
        "far the fastest; above it, the cost grows with the square's area and with the bits of a sample.",
    .options = options,
    .params_size = sizeof(params),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
};
