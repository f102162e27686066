#include "filters/bilateral/bilateral.h"

#include <math.h>

typedef struct {
    double sigma, range;
} params;

/* For planes of full size, and for chroma. */
typedef struct {
    fl_bilateral_weights weights[2];
} planned;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, sigma), .min = 0.3, .max = 10, .initial = 1.5,
      .help = "Standard deviation of the distance, in luma pixels" },
    { FL_OPTION_REAL(params, range), .min = 0.001, .max = 1, .initial = 0.06,
      .why_limited = ", as a share of white: 0.1 is 25 levels of 8 bits",
      .help = "That of the difference in level, as a share of white; steps well above it stay sharp" },
    { 0 },
};

static double bell(int distance, double sigma)
{
    return exp(-0.5 * (distance / sigma) * (distance / sigma));
}

/* Returns the radius. */
static int fill_nearness(float *weights, double sigma)
{
    const int radius = (int)ceil(3 * sigma);
    for (int k = 0; k <= radius; k++)
        weights[k] = (float)bell(k, sigma);
    return radius;
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const double sigma = ((const params *)step->params)->sigma;
    fl_bilateral_weights *weights = ((planned *)step->planned)->weights;
    for (int p = 0; p < 2; p++) {
        weights[p].radii.across = fill_nearness(weights[p].across, sigma / (1 << fl_shift_x(&step->in, p)));
        weights[p].radii.down = fill_nearness(weights[p].down, sigma / (1 << fl_shift_y(&step->in, p)));
    }
    fl_step_planes_apart(step);
    step->mixing = FL_AVERAGES;
    step->state_bytes = sizeof(float) << 8 * fl_sample_bytes(&step->in);
    if (step->backend == FL_BACKEND_CPU)
        fl_step_need_scratch(
            step, fl_neighbours_scratch(fl_plane_shape(&step->in, 0), weights->radii, step->in.depth));
    const int side = 2 * weights->radii.across + 1;
    step->cpu_ns_per_pixel = 0.6 * side * side;
    return FL_OK;
}

/* Weights past 8 deviations stay zero: they change no level, and would lead to slow, subnormal products. */
static void fill_state(const fl_step *step, void *state)
{
    const int white = fl_white(&step->in);
    const double sigma = ((const params *)step->params)->range * white;
    for (int difference = 0; difference <= white && difference <= 8 * sigma; difference++)
        ((float *)state)[difference] = (float)bell(difference, sigma);
}

static fl_bilateral_weights weights_for(const fl_work *work, bool chroma)
{
    fl_bilateral_weights weights = ((const planned *)work->planned)->weights[chroma];
    weights.likeness = work->state;
    return weights;
}

static void run_cpu(const fl_work *work)
{
    for (int chroma = 0; chroma < 2; chroma++) {
        const fl_bilateral_weights weights = weights_for(work, chroma);
        const fl_plane_set planes = fl_work_planes(work, chroma);
        fl_bilateral_cpu(&planes, &weights, work->scratch);
    }
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    for (int chroma = 0; chroma < 2; chroma++) {
        const fl_bilateral_weights weights = weights_for(work, chroma);
        const fl_plane_set planes = fl_work_planes(work, chroma);
        fl_bilateral_cuda(stream, &planes, &weights);
    }
}
#endif

const fl_filter fl_filter_bilateral = {
    .name = "bilateral",
    .help = "Smooth surfaces and keep edges: a blur that passes over samples of another level",
    .details = "The mean of a square that reaches three times `sigma`, weighted by one Gaussian of the "
               "distance and one of the difference in level. Each plane alone, within one level of float64. "
               "The cost grows with the square of `sigma`, and is high on the CPU. Alpha is smoothed too, "
               "which can tint the rim of a transparent picture a little.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .fill_state = fill_state,
};
