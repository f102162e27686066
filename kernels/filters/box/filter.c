#include "filters/box/box.h"

typedef struct {
    int radius, iterations;
} params;

typedef void run_pass(fl_stream *stream, const fl_box_pass *pass);

static const fl_option options[] = {
    { FL_OPTION_INT(params, radius), .min = 1, .max = 255, .initial = 1,
      .help = "How far the square reaches from its centre, in luma pixels" },
    { FL_OPTION_INT(params, iterations), .min = 1, .max = 1000, .initial = 1, .help = "How often to blur" },
    { 0 },
};

static fl_box box_for(int radius, const fl_format *format, int plane)
{
    const int across = fl_divide_up(radius, 1 << fl_shift_x(format, plane)),
              down = fl_divide_up(radius, 1 << fl_shift_y(format, plane));
    const uint32_t area = (2 * across + 1) * (2 * down + 1);
    const int shift = 31 - __builtin_clz(area);
    return (fl_box){ { across, across, down, down },
                     area / 2,
                     (uint32_t)((UINT64_C(1) << (32 + shift)) / area + 1),
                     shift,
                     1.0 / area };
}

static bool is_3x3(const fl_box *box)
{
    return box->reach.left == 1 && box->reach.up == 1;
}

/* Scratch starts with a plane: the integral, or what passes of the 3x3 take turns with the output. */
static size_t spare_plane_bytes(const fl_box *box, fl_plane shape, int bytes, int iterations)
{
    if (is_3x3(box) && iterations <= FL_BOX_PASS)
        return 0;
    return fl_plane_size(shape.width, shape.height, is_3x3(box) ? bytes : 4 * bytes);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    const int bytes = fl_sample_bytes(&step->in);
    fl_step_planes_apart(step);
    step->mixing = FL_AVERAGES;
    for (int p = 0; p < fl_plane_count(&step->in); p++) {
        const fl_box box = box_for(wanted->radius, &step->in, p);
        const fl_plane shape = fl_plane_shape(&step->in, p);
        const size_t spare = spare_plane_bytes(&box, shape, bytes, wanted->iterations);
        if (!is_3x3(&box))
            fl_step_need_scratch(
                step, spare + fl_integral_scratch(shape.width, shape.height, bytes, step->backend));
        fl_step_need_scratch(step, spare + (step->backend == FL_BACKEND_CPU
                                                ? fl_box_cpu_scratch(shape, is_3x3(&box) ? NULL : &box, bytes)
                                                : 0));
    }
    step->cpu_ns_per_pixel = (wanted->radius == 1 ? 0.4 : 3) * wanted->iterations;
    return FL_OK;
}

static void run_plane(fl_stream *stream, const fl_work *work, int p, run_pass *small, run_pass *wide)
{
    const params *wanted = work->params;
    const fl_plane out = work->out.planes[p];
    fl_box_pass pass = { out, work->in.planes[p], fl_sample_bytes(&work->in.format),
                         .box = box_for(wanted->radius, &work->in.format, p), .scratch = work->scratch };
    const size_t spare = spare_plane_bytes(&pass.box, out, pass.bytes, wanted->iterations);
    if (spare)
        pass.scratch = (uint8_t *)work->scratch + spare;
    if (!is_3x3(&pass.box)) {
        pass.integral = fl_plane_in(work->scratch, 0, out.width, out.height, 4 * pass.bytes);
        for (int i = 0; i < wanted->iterations; i++, pass.in = out)
            wide(stream, &pass);
        return;
    }
    for (int left = wanted->iterations; left > 0; left -= FL_BOX_PASS, pass.in = pass.out) {
        const bool ends_in_output = fl_divide_up(left, FL_BOX_PASS) % 2;
        pass.out = ends_in_output ? out : fl_plane_in(work->scratch, 0, out.width, out.height, pass.bytes);
        pass.iterations = fl_min(left, FL_BOX_PASS);
        small(stream, &pass);
    }
}

static void run(fl_stream *stream, const fl_work *work, run_pass *small, run_pass *wide)
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (work->out.planes[p].data)
            run_plane(stream, work, p, small, wide);
}

static void run_cpu(const fl_work *work)
{
    run(NULL, work, fl_box_3x3_cpu, fl_box_wide_cpu);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    run(stream, work, fl_box_3x3_cuda, fl_box_wide_cuda);
}
#endif

const fl_filter fl_filter_box = {
    .name = "box",
    .help = "Blur with the mean of a square",
    .details = "Exact: the mean is rounded to the nearest level at each iteration. Any radius above 1 costs "
               "the same. A picture with alpha has 16 bits between iterations.",
    .options = options,
    .params_size = sizeof(params),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
};
