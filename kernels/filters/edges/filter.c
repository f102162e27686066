#include "filters/edges/edges.h"

typedef struct {
    double gain;
} params;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, gain), .min = 0.01, .max = 100, .initial = 1,
      .help = "Multiplies the result; at 0.25, only a step from black to white comes out white" },
    { 0 },
};

/* 0 where the first plane is the brightness already. */
static size_t flattened_bytes(const fl_format *in)
{
    return in->model == FL_RGB || in->has_alpha ? fl_plane_size(in->width, in->height, fl_sample_bytes(in))
                                                : 0;
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const fl_format *in = &step->in;
    const int black = fl_black_level(in, 0), peak = fl_white_level(in, 0);
    const double gain = ((const params *)step->params)->gain * fl_white(in) / (peak - black);
    *(fl_edges_scale *)step->planned = (fl_edges_scale){ (float)gain, black, fl_white(in) };

    fl_step_gives_gray(step);
    if (in->model == FL_YUV)
        step->reads[0] &= ~0x6U;
    step->scratch_bytes = flattened_bytes(in);
    if (step->backend == FL_BACKEND_CPU)
        step->scratch_bytes += fl_neighbours_scratch(fl_plane_shape(in, 0), (fl_radii){ 1, 1 }, in->depth);
    step->cpu_ns_per_pixel = flattened_bytes(in) ? 1 : 0.6;
    return FL_OK;
}

static fl_edges_job job_for(const fl_work *work)
{
    const fl_format *in = &work->in.format;
    fl_edges_job job = { work->in,
                         work->in.planes[0],
                         work->out.planes[0],
                         flattened_bytes(in) > 0,
                         *(const fl_edges_scale *)work->planned,
                         work->scratch };
    if (job.flattens) {
        job.brightness = fl_plane_in(work->scratch, 0, in->width, in->height, fl_sample_bytes(in));
        job.scratch = (uint8_t *)work->scratch + flattened_bytes(in);
    }
    return job;
}

static void run_cpu(const fl_work *work)
{
    const fl_edges_job job = job_for(work);
    fl_edges_cpu(&job);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_edges_job job = job_for(work);
    fl_edges_cuda(stream, &job);
}
#endif

const fl_filter fl_filter_edges = {
    .name = "edges",
    .help = "Draw edges, white on black: the Sobel magnitude of the brightness",
    .details = "`gain` times the length of the two 3x3 Sobel sums, within one level of float64. They are not "
               "divided by 4, as in FFmpeg's `sobel`. The result is gray, with the full range: a limited "
               "range is stretched to it. RGB is first made gray as by `gray`. A transparent picture is "
               "first laid over black, and comes out opaque. On noisy footage, put `gaussian` in front.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_edges_scale),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
};
