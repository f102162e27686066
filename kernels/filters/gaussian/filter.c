#include "common/convolve.h"

typedef struct {
    double sigma;
} params;

typedef struct {
    fl_convolution full, chroma;
} planned;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, sigma), .min = 0.3, .max = 64, .initial = 1,
      .help = "Standard deviation, in luma pixels" },
    { 0 },
};

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const double sigma = ((const params *)step->params)->sigma;
    planned *taps = step->planned;
    fl_taps_gaussian(&taps->full.across, sigma);
    taps->full.down = taps->full.across;
    fl_taps_gaussian(&taps->chroma.across, sigma / (1 << step->in.chroma_shift_x));
    fl_taps_gaussian(&taps->chroma.down, sigma / (1 << step->in.chroma_shift_y));

    fl_step_planes_apart(step);
    step->mixing = FL_AVERAGES;
    for (int p = 0; p < fl_plane_count(&step->in); p++) {
        const fl_convolution *convolution = fl_is_chroma(&step->in, p) ? &taps->chroma : &taps->full;
        fl_step_need_scratch(step, fl_convolve_scratch(convolution, fl_plane_shape(&step->in, p),
                                                       step->in.depth, step->backend));
    }
    step->cpu_ns_per_pixel = 0.3 + 0.15 * taps->full.across.radius;
    return FL_OK;
}

static void run_cpu(const fl_work *work)
{
    const planned *taps = work->planned;
    const fl_plane_set full = fl_work_planes(work, false), chroma = fl_work_planes(work, true);
    fl_convolve_cpu(&taps->full, &full, work->scratch);
    fl_convolve_cpu(&taps->chroma, &chroma, work->scratch);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const planned *taps = work->planned;
    const fl_plane_set full = fl_work_planes(work, false), chroma = fl_work_planes(work, true);
    fl_convolve_cuda(stream, &taps->full, &full, work->scratch);
    fl_convolve_cuda(stream, &taps->chroma, &chroma, work->scratch);
}
#endif

const fl_filter fl_filter_gaussian = {
    .name = "gaussian",
    .help = "Blur with a Gaussian, cut off at three times sigma",
    .details = "Within one level of the same sum in float64.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
};
