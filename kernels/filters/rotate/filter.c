#include "filters/rotate/rotate.h"

#include <math.h>

#include "common/geometry.h"
#include "common/turn.h"

enum { NONE, HORIZONTAL, VERTICAL };

typedef struct {
    double angle;
    int flip;
} params;

typedef union {
    fl_turning turning;
    fl_rotations rotations;
} planned;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, angle), .alias = "a", .min = -1e6, .max = 1e6,
      .help = "Degrees, clockwise; negative ones turn the other way" },
    { FL_OPTION_CHOICE(params, flip, "none", "horizontal", "vertical"),
      .help = "Mirror the turned picture: swap its left and right, or its top and bottom" },
    { 0 },
};

static bool is_in_quarters(const params *wanted)
{
    return fmod(wanted->angle, 90) == 0;
}

static fl_turn turn_for(const params *wanted)
{
    const int quarters = ((int)(wanted->angle / 90) % 4 + 4) % 4;
    fl_turn turn = { .mirrors_x = quarters >= 2,
                     .mirrors_y = quarters == 1 || quarters == 2,
                     .swaps = quarters % 2 };
    if (wanted->flip == (turn.swaps ? VERTICAL : HORIZONTAL))
        turn.mirrors_x = !turn.mirrors_x;
    else if (wanted->flip != NONE)
        turn.mirrors_y = !turn.mirrors_y;
    return turn;
}

/* The picture's centre, in a plane's own samples. */
static double centre_of(int luma_size, int shift, bool cosited)
{
    return ((luma_size - 1) / 2.0 - fl_first_sample_offset(shift, cosited)) / (1 << shift);
}

/* `at_origin` is in samples. One more is added, as places count, and half a weight, so that they round. */
static fl_slope slope_of(double at_origin, double across, double down)
{
    const double start = at_origin + 1 + ldexp(0.5, -FL_WARP_BITS);
    return (fl_slope){ llround(ldexp(start, FL_ROTATE_PLACE_BITS)),
                       llround(ldexp(across, FL_ROTATE_PLACE_BITS)),
                       llround(ldexp(down, FL_ROTATE_PLACE_BITS)) };
}

static fl_rotation rotation_for(const params *wanted, const fl_format *in, int plane)
{
    const int shift_x = fl_shift_x(in, plane), shift_y = fl_shift_y(in, plane);
    const double shape = ldexp(fl_pixel_stretch(in), shift_x - shift_y);
    const double radians = fmod(wanted->angle, 360) * M_PI / 180;
    const double sign_x = wanted->flip == HORIZONTAL ? -1 : 1, sign_y = wanted->flip == VERTICAL ? -1 : 1;
    const double x_across = sign_x * cos(radians), x_down = sign_y * sin(radians) / shape,
                 y_across = -sign_x * sin(radians) * shape, y_down = sign_y * cos(radians);
    const double x = centre_of(in->width, shift_x, fl_cosited_x(in)),
                 y = centre_of(in->height, shift_y, fl_cosited_y(in));
    return (fl_rotation){
        slope_of(x - x_across * x - x_down * y, x_across, x_down),
        slope_of(y - y_across * x - y_down * y, y_across, y_down),
        fl_warp_outside(in, plane),
    };
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    if (is_in_quarters(step->params)) {
        fl_turn_plan(step, turn_for(step->params));
        return FL_OK;
    }
    for (int p = 0; p < fl_plane_count(&step->in); p++)
        ((planned *)step->planned)->rotations.planes[p] = rotation_for(step->params, &step->in, p);
    fl_step_planes_apart(step);
    step->mixing = FL_AVERAGES;
    step->cpu_ns_per_pixel = 8;
    return FL_OK;
}

static void run_cpu(const fl_work *work)
{
    if (is_in_quarters(work->params))
        fl_turn_cpu(work);
    else
        fl_rotate_cpu(work, work->planned);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    if (is_in_quarters(work->params))
        fl_turn_cuda(stream, work);
    else
        fl_rotate_cuda(stream, work, work->planned);
}
#endif

const fl_filter fl_filter_rotate = {
    .name = "rotate",
    .help = "Turn or mirror the picture",
    .details =
        "Multiples of 90 degrees are exact: samples are moved, and 90 and 270 swap the width and the height. "
        "Only subsampled chroma that would land beside its place is interpolated back onto it. Any other "
        "angle keeps the input's size, as FFmpeg's `rotate` does, and interpolates bilinearly about the "
        "centre, with regard to the pixel shape. What turns out of the frame is cut off, unless `pad` comes "
        "first, and the corners are black, or transparent if the picture has alpha. For a camera mounted at "
        "93 degrees, use `rotate=90,rotate=3`.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .fill_state = fl_turn_fill_state,
};
