#include "filters/sharpen/sharpen.h"

typedef struct {
    double amount, sigma;
} params;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, amount), .min = 0, .max = FL_MOST_SHARPENING, .initial = 1,
      .help = "How many times the detail is added" },
    { FL_OPTION_REAL(params, sigma), .min = 0.3, .max = 64, .initial = 1,
      .help = "The size of that detail: the blur's standard deviation, in luma pixels" },
    { 0 },
};

static int sharpened_count(const fl_format *format)
{
    return format->model == FL_RGB ? 3 : 1;
}

/* With alpha, scratch starts with the weighed planes and the opacity, before and after the blur. */
static size_t weighed_bytes(const fl_format *in)
{
    return in->has_alpha ? fl_plane_size(in->width, in->height, 2) * 2 * (sharpened_count(in) + 1) : 0;
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    const fl_format *in = &step->in;
    fl_step_keep_planes(step);
    if (wanted->amount == 0)
        return FL_OK;

    fl_convolution *blur = step->planned;
    fl_taps_gaussian(&blur->across, wanted->sigma);
    blur->down = blur->across;
    blur->sharpening = in->has_alpha ? 0 : (float)wanted->amount;
    for (int p = 0; p < sharpened_count(in); p++) {
        step->keeps[p] = FL_COMPUTED;
        step->reads[p] = 1U << p | (in->has_alpha ? 1U << fl_colour_count(in) : 0);
    }
    step->scratch_bytes =
        weighed_bytes(in) +
        fl_convolve_scratch(blur, fl_plane_shape(in, 0), in->has_alpha ? 16 : in->depth, step->backend);
    step->cpu_ns_per_pixel = (0.35 + 0.1 * blur->across.radius) * (sharpened_count(in) + 2 * in->has_alpha);
    return FL_OK;
}

static fl_sharpen_job job_with_alpha(const fl_work *work)
{
    const fl_format *in = &work->in.format;
    fl_sharpen_job job = { fl_work_planes(work, false),
                           work->in.planes[fl_colour_count(in)],
                           { .depth = 16 },
                           (float)((const params *)work->params)->amount };
    job.blurred.count = job.planes.count + 1;
    for (int p = 0; p < job.blurred.count; p++) {
        job.blurred.in[p] = fl_plane_in(work->scratch, 2 * p, in->width, in->height, 2);
        job.blurred.out[p] = fl_plane_in(work->scratch, 2 * p + 1, in->width, in->height, 2);
    }
    return job;
}

static void run_cpu(const fl_work *work)
{
    if (!work->in.format.has_alpha) {
        const fl_plane_set planes = fl_work_planes(work, false);
        fl_convolve_cpu(work->planned, &planes, work->scratch);
        return;
    }
    const fl_sharpen_job job = job_with_alpha(work);
    fl_sharpen_weigh_cpu(&job);
    fl_convolve_cpu(work->planned, &job.blurred, (uint8_t *)work->scratch + weighed_bytes(&work->in.format));
    fl_sharpen_finish_cpu(&job);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    if (!work->in.format.has_alpha) {
        const fl_plane_set planes = fl_work_planes(work, false);
        fl_convolve_cuda(stream, work->planned, &planes, work->scratch);
        return;
    }
    const fl_sharpen_job job = job_with_alpha(work);
    fl_sharpen_weigh_cuda(stream, &job);
    fl_convolve_cuda(stream, work->planned, &job.blurred,
                     (uint8_t *)work->scratch + weighed_bytes(&work->in.format));
    fl_sharpen_finish_cuda(stream, &job);
}
#endif

const fl_filter fl_filter_sharpen = {
    .name = "sharpen",
    .help = "Sharpen with an unsharp mask",
    .details = "Adds `amount` times the difference between the picture and its `gaussian`, within one level "
               "of float64. It changes the luma of YUV, and all three planes of RGB. The defaults are close "
               "to those of FFmpeg's `unsharp`. Noise grows too, so denoise first. Alpha stays as it is and "
               "weighs the blur, so the rim of a transparent picture gets no halo; that blur has 16 bits, "
               "and is less exact where little shows.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_convolution),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
};
