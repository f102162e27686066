#include "filters/tv/tv.h"

#include <math.h>

typedef struct {
    double weight;
    int iterations;
} params;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, weight), .min = 0.0001, .max = 10, .initial = 0.05,
      .help = "How much is smoothed away; try the noise's deviation, as a share of white" },
    { FL_OPTION_INT(params, iterations), .min = 1, .max = 10000, .initial = 50,
      .help = "More come closer to the minimum; a greater weight needs more" },
    { 0 },
};

/* Passes take turns with two sets of planes. */
static int plane_count(const params *wanted)
{
    return FL_TV_PLANES * fl_min(fl_divide_up(wanted->iterations, FL_TV_PASS) - 1, 2);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    fl_step_planes_apart(step);
    step->mixing = FL_AVERAGES;
    step->scratch_bytes = plane_count(wanted) * fl_plane_size(step->in.width, step->in.height, sizeof(float));
    if (step->backend == FL_BACKEND_CPU)
        step->scratch_bytes += fl_tv_cpu_scratch(step->in.width, step->in.height);
    step->cpu_ns_per_pixel = 2.5 * wanted->iterations;
    return FL_OK;
}

/* The two steps' product is the most that converges. Any acceleration up to 1 does; 0.4 is the fastest. */
static fl_tv_iteration next_iteration(double *primal_step, double weight)
{
    const double acceleration = 0.4, step = *primal_step, momentum = 1 / sqrt(1 + 2 * acceleration * step);
    *primal_step *= momentum;
    return (fl_tv_iteration){ (float)(1 / (8 * step * weight)), (float)(1 / (1 + step)),
                              (float)(step * weight / (1 + step)), (float)momentum };
}

static void run_plane(fl_stream *stream, const fl_work *work, int p,
                      void (*run_pass)(fl_stream *, const fl_tv_pass *))
{
    const params *wanted = work->params;
    fl_tv_pass pass = { work->in.planes[p], work->out.planes[p], .depth = work->in.format.depth };
    const int width = pass.in.width, height = pass.in.height;
    double primal_step = 1;
    if (work->scratch)
        pass.scratch = fl_plane_in(work->scratch, plane_count(wanted), width, height, sizeof(float)).data;
    for (int done = 0; done < wanted->iterations; done += pass.count) {
        pass.count = fl_min(wanted->iterations - done, FL_TV_PASS);
        pass.is_first = done == 0;
        pass.is_last = done + pass.count == wanted->iterations;
        for (int i = 0; i < pass.count; i++)
            pass.iterations[i] = next_iteration(&primal_step, wanted->weight);
        for (int i = 0; i < FL_TV_PLANES; i++) {
            pass.before[i] = pass.after[i];
            if (!pass.is_last)
                pass.after[i] = fl_plane_in(work->scratch, done / FL_TV_PASS % 2 * FL_TV_PLANES + i, width,
                                            height, sizeof(float));
        }
        run_pass(stream, &pass);
    }
}

static void run_cpu(const fl_work *work)
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (work->out.planes[p].data)
            run_plane(NULL, work, p, fl_tv_pass_cpu);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (work->out.planes[p].data)
            run_plane(stream, work, p, fl_tv_pass_cuda);
}
#endif

const fl_filter fl_filter_tv = {
    .name = "tv",
    .help = "Remove noise and keep edges, by total variation",
    .details =
        "Converges to the u that minimises |u - f|^2 / 2 + weight * TV(u), for each plane f alone with "
        "samples from 0 to 1. TV is isotropic, with forward differences. It takes 32 bytes of memory a "
        "pixel.",
    .options = options,
    .params_size = sizeof(params),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
};
