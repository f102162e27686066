#include "filters/scale/scale.h"

#include <math.h>

#include "common/geometry.h"
#include "common/resample.h"

enum { LEFT_OUT = -3 };

/* For the planes at full size, and for chroma. */
typedef struct {
    fl_resampler kinds[2];
} planned;

static const fl_option options[] = {
    { FL_OPTION_LENGTH(fl_scale_params, width), .alias = "w", .min = -2, .max = FL_MAX_SIDE,
      .initial = LEFT_OUT, .initial_text = "keeps the shape",
      .help = "The new width; 0 is the input's, -1 keeps the shape, and -2 does so with an even number" },
    { FL_OPTION_LENGTH(fl_scale_params, height), .alias = "h", .min = -2, .max = FL_MAX_SIDE,
      .initial = LEFT_OUT, .initial_text = "keeps the shape", .help = "The new height, in the same way" },
    { FL_OPTION_CHOICE(fl_scale_params, method, "bicubic", "lanczos", "bilinear", "area", "nearest"),
      .alias = "flags", .help = "How to interpolate" },
    { 0 },
};

static fl_status check(const void *params, fl_error *err)
{
    const fl_scale_params *wanted = params;
    if (wanted->width.value < 0 && wanted->height.value < 0)
        return fl_fail(
            err, FL_ERR_USAGE,
            "scale needs a width or a height, as in scale=1280:720, scale=height=480 or scale=50%%");
    return FL_OK;
}

/* `factor` is by how much the other side changes. A side that is left out suits the chroma. */
static int side_for(fl_length wanted, int side, double factor, int chroma_shift)
{
    if (wanted.value >= 0)
        return wanted.value == 0 ? side : fl_length_pixels(wanted, side);
    const int multiple = wanted.value == LEFT_OUT ? 1 << chroma_shift : (int)-wanted.value;
    return fl_max((int)lround(side * factor / multiple + 1e-9), 1) * multiple;
}

/* As in FFmpeg, a stretched video is tagged to be shown in its old shape. Mere rounding changes no tag. */
static fl_ratio pixel_shape_for(const fl_format *in, const fl_format *out)
{
    const double across = (double)out->width / in->width, down = (double)out->height / in->height;
    if (in->pixel_shape.num <= 0 || fabs(in->height * across - out->height) <= 1 ||
        fabs(in->width * down - out->width) <= 1)
        return in->pixel_shape;
    int64_t num = (int64_t)in->pixel_shape.num * in->width * out->height,
            den = (int64_t)in->pixel_shape.den * in->height * out->width, divisor = num;
    for (int64_t other = den, rest; other; divisor = other, other = rest)
        rest = divisor % other;
    num /= divisor;
    den /= divisor;
    const double excess =
        fmax(fmax((double)num, (double)den) / UINT16_MAX, 1); /* H.264 has 16 bits for each. */
    return (fl_ratio){ fl_max((int)lround((double)num / excess), 1),
                       fl_max((int)lround((double)den / excess), 1) };
}

/* Sizes are luma's. A chroma sample keeps its place among the luma samples. */
static fl_axis plan_axis(fl_step *step, int from, int to, int shift, bool cosited)
{
    const int spacing = 1 << shift;
    const double ratio = (double)from / to, first_place = 0.5 + fl_first_sample_offset(shift, cosited);
    return fl_axis_plan(((const fl_scale_params *)step->params)->method, fl_divide_up(from, spacing),
                        fl_divide_up(to, spacing), first_place * (ratio - 1) / spacing, ratio,
                        &step->state_bytes);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const fl_scale_params *wanted = step->params;
    const fl_format *in = &step->in;
    fl_format *out = &step->out;
    const double across = (double)side_for(wanted->width, in->width, 1, 0) / in->width,
                 down = (double)side_for(wanted->height, in->height, 1, 0) / in->height;
    out->width = side_for(wanted->width, in->width, down, in->chroma_shift_x);
    out->height = side_for(wanted->height, in->height, across, in->chroma_shift_y);
    FL_TRY(fl_step_check_size(step, "scale", err));
    if (out->width == in->width && out->height == in->height) {
        fl_step_keep_planes(step);
        return FL_OK;
    }
    out->pixel_shape = pixel_shape_for(in, out);

    fl_resampler *kinds = ((planned *)step->planned)->kinds;
    for (int k = 0; k <= (in->model == FL_YUV); k++) {
        kinds[k].across = plan_axis(step, in->width, out->width, fl_shift_x(in, k), fl_cosited_x(in));
        kinds[k].down = plan_axis(step, in->height, out->height, fl_shift_y(in, k), fl_cosited_y(in));
    }
    for (int p = 0; p < fl_plane_count(in); p++) {
        const size_t earlier = step->backend == FL_BACKEND_CUDA ? step->scratch_bytes : 0;
        fl_step_need_scratch(
            step, earlier + fl_resample_scratch(&kinds[fl_is_chroma(in, p)], in->depth, step->backend));
    }
    fl_step_planes_apart(step);
    if (wanted->method != FL_NEAREST)
        step->mixing =
            wanted->method == FL_BICUBIC || wanted->method == FL_LANCZOS ? FL_OVERSHOOTS : FL_AVERAGES;
    step->cpu_ns_per_pixel = 1 + 4.0 * out->width * out->height / in->width / in->height;
    return FL_OK;
}

static void fill_state(const fl_step *step, void *tables)
{
    const fl_resampler *kinds = ((const planned *)step->planned)->kinds;
    for (int k = 0; k <= (step->in.model == FL_YUV); k++) {
        fl_axis_fill(&kinds[k].across, tables);
        fl_axis_fill(&kinds[k].down, tables);
    }
}

static const fl_resampler *resampler_of(const fl_work *work, int plane)
{
    return &((const planned *)work->planned)->kinds[fl_is_chroma(&work->in.format, plane)];
}

static void run_cpu(const fl_work *work)
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (work->out.planes[p].data)
            fl_resample_cpu(resampler_of(work, p), work->state, work->out.planes[p], work->in.planes[p],
                            work->in.format.depth, work->scratch);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    fl_resampled_plane planes[FL_MAX_PLANES];
    int count = 0;
    for (int p = 0; p < FL_MAX_PLANES; p++)
        if (work->out.planes[p].data)
            planes[count++] =
                (fl_resampled_plane){ *resampler_of(work, p), work->out.planes[p], work->in.planes[p] };
    fl_resample_cuda(stream, planes, count, work->state, work->in.format.depth, work->scratch);
}
#endif

const fl_filter fl_filter_scale = {
    .name = "scale",
    .help = "Change the size",
    .details = "A side that is left out keeps the shape, and is even where chroma is subsampled. All methods "
               "but nearest average when they shrink, so nothing aliases, and chroma keeps its place. As in "
               "FFmpeg, two sides of another shape change the pixel shape that a file is tagged with, if it "
               "has one. FFmpeg's names `w`, `h` and `flags` work too, and in a chain's text so does "
               "`1280x720`; its expressions do not.",
    .options = options,
    .params_size = sizeof(fl_scale_params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .check = check,
    .fill_state = fill_state,
};
