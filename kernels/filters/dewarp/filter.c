#include "filters/dewarp/dewarp.h"

#include <math.h>

#include "backend/parallel.h"
#include "common/geometry.h"
#include "filters/dewarp/camera.h"

enum { FISHEYE, BARREL };
enum { FLAT, PANORAMA };
enum { WALL, CEILING };
enum { LEFT_OUT = -9, MAP_ROW_MULTIPLE = 16 };

typedef struct {
    int lens, view;
    double fov, pan, tilt, zoom, k1, k2;
    fl_length width, height;
    int mount;
    fl_length diameter, cx, cy;
} params;

static const fl_option options[] = {
    { FL_OPTION_CHOICE(params, lens, "fisheye", "barrel"),
      .help = "A fisheye, or a wide lens that bends lines a little" },
    { FL_OPTION_CHOICE(params, view, "flat", "panorama"),
      .help = "As through a perfect lens, or a fisheye's whole circle unrolled" },
    { FL_OPTION_REAL(params, fov), .min = 10, .max = 360, .initial_text = "180 for fisheye, 90 for barrel",
      .help =
          "The lens's field of view in degrees: across a fisheye's circle, or a barrel's corrected width" },
    { FL_OPTION_REAL(params, pan), .min = -360, .max = 360, .help = "Degrees to look to the right" },
    { FL_OPTION_REAL(params, tilt), .min = -180, .max = 180, .help = "Degrees to look up" },
    { FL_OPTION_REAL(params, zoom), .min = 0.1, .max = 20, .initial = 1,
      .help = "Above 1 shows less, and below 1 more" },
    { FL_OPTION_REAL(params, k1), .min = -1, .max = 1, .initial = LEFT_OUT,
      .initial_text = "0; -0.15 for barrel without k2",
      .help = "The lens's distortion; more negative straightens more" },
    { FL_OPTION_REAL(params, k2), .min = -1, .max = 1, .initial = LEFT_OUT, .initial_text = "0",
      .help = "The same, mostly far from the centre" },
    { FL_OPTION_LENGTH(params, width), .alias = "w", .min = 1, .max = FL_MAX_SIDE,
      .initial_text = "the input's; twice the diameter for a ceiling's panorama",
      .help = "The output's width; one side alone keeps the shape" },
    { FL_OPTION_LENGTH(params, height), .alias = "h", .min = 1, .max = FL_MAX_SIDE,
      .initial_text = "keeps the shape", .help = "Its height" },
    { FL_OPTION_CHOICE(params, mount, "wall", "ceiling"), .initial = LEFT_OUT,
      .initial_text = "wall for flat, ceiling for panorama",
      .help = "Whether the camera looks ahead or down" },
    { FL_OPTION_LENGTH(params, diameter), .min = 1, .max = 2 * FL_MAX_SIDE,
      .initial_text = "the shorter side",
      .help = "Of a fisheye's circle, which may reach past the frame; a share is of the width" },
    { FL_OPTION_LENGTH(params, cx), .min = 1, .max = FL_MAX_SIDE, .initial_text = "50%",
      .help = "The lens's centre, from the left" },
    { FL_OPTION_LENGTH(params, cy), .min = 1, .max = FL_MAX_SIDE, .initial_text = "50%",
      .help = "And from the top" },
    { 0 },
};

static const double DEGREE = M_PI / 180;

/* All that does not depend on the picture. */
static fl_camera lens_for(const params *wanted)
{
    const bool is_fisheye = wanted->lens == FISHEYE, has_k2 = wanted->k2 != LEFT_OUT;
    return (fl_camera){
        .is_fisheye = is_fisheye,
        .is_panorama = wanted->view == PANORAMA,
        .is_on_ceiling = wanted->mount == LEFT_OUT ? wanted->view == PANORAMA : wanted->mount == CEILING,
        .fov = DEGREE * (wanted->fov != 0 ? wanted->fov
                         : is_fisheye     ? 180
                                          : 90),
        .pan = DEGREE * wanted->pan,
        .tilt = DEGREE * wanted->tilt,
        .zoom = wanted->zoom,
        .distortion = { wanted->k1 != LEFT_OUT ? wanted->k1
                        : is_fisheye || has_k2 ? 0
                                               : -0.15,
                        has_k2 ? wanted->k2 : 0 },
    };
}

static fl_status check(const void *given, fl_error *err)
{
    const params *wanted = given;
    const fl_camera lens = lens_for(wanted);
    const double fold = fl_fold_radius(lens.distortion);
    if (!lens.is_fisheye && (lens.is_panorama || wanted->diameter.value != 0))
        return fl_fail(err, FL_ERR_USAGE,
                       "dewarp has %s only for a fisheye; leave it out, or use lens=fisheye",
                       lens.is_panorama ? "view=panorama" : "a diameter");
    if (!lens.is_fisheye && wanted->fov >= 180)
        return fl_fail(err, FL_ERR_USAGE,
                       "dewarp.fov is %g, which no barrel lens has; use less than 180, or lens=fisheye",
                       wanted->fov);
    if (lens.is_fisheye && fold < lens.fov / 2)
        return fl_fail(err, FL_ERR_USAGE,
                       "dewarp's k1 and k2 fold the picture back at a fov of %.0f, inside the lens's %g; "
                       "bring them nearer to 0",
                       2 * fold / DEGREE, lens.fov / DEGREE);
    return FL_OK;
}

static double length_or(fl_length length, int whole, double otherwise)
{
    return length.value == 0 ? otherwise : length.is_percent ? length.value * whole / 100 : length.value;
}

/* A side that is worked out suits the chroma. One that is too long stays so, to be refused. */
static int side_for(fl_length wanted, int in_side, double otherwise, int shift)
{
    if (wanted.value != 0)
        return fl_length_pixels(wanted, in_side);
    return fl_max((int)lround(fmin(otherwise, 1e9) / (1 << shift)), 1) << shift;
}

static fl_camera camera_for(const params *wanted, const fl_format *in)
{
    fl_camera c = lens_for(wanted);
    c.stretch = fl_pixel_stretch(in);
    c.in_size = c.out_size = (fl_point){ in->width, in->height };
    c.centre = (fl_point){ length_or(wanted->cx, in->width, in->width / 2.0),
                           length_or(wanted->cy, in->height, in->height / 2.0) };
    c.diameter = c.stretch * length_or(wanted->diameter, in->width, fmin(in->width, in->height / c.stretch));
    const bool is_all_round = c.is_panorama && c.is_on_ceiling;
    if (is_all_round || wanted->width.value != 0 || wanted->height.value != 0) {
        const fl_point usual = is_all_round
                                   ? (fl_point){ 2 * c.diameter / c.stretch, c.diameter * c.fov / (2 * M_PI) }
                                   : c.in_size;
        const double scale = length_or(wanted->height, in->height, usual.y) / usual.y;
        c.out_size.x = side_for(wanted->width, in->width, usual.x * scale, in->chroma_shift_x);
        c.out_size.y =
            side_for(wanted->height, in->height, usual.y * c.out_size.x / usual.x, in->chroma_shift_y);
    }
    fl_camera_aim(&c);
    return c;
}

static bool has_own_map(const fl_format *format, int plane)
{
    return plane == 0 || (plane == 1 && (fl_shift_x(format, 1) || fl_shift_y(format, 1)));
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const fl_camera camera = camera_for(step->params, &step->in);
    fl_dewarp_plane *maps = ((fl_dewarping *)step->planned)->planes;
    fl_format *out = &step->out;
    out->width = (int)camera.out_size.x;
    out->height = (int)camera.out_size.y;
    FL_TRY(fl_step_check_size(step, "dewarp", err));
    size_t places = 0;
    for (int p = 0; p < fl_plane_count(out); p++) {
        if (has_own_map(out, p)) {
            maps[p] =
                (fl_dewarp_plane){ places, (int)fl_round_up(fl_component_width(out, p), MAP_ROW_MULTIPLE) };
            places += (size_t)maps[p].stride * fl_component_height(out, p);
        } else {
            maps[p] = maps[p == 2 ? 1 : 0];
        }
        maps[p].outside = fl_warp_outside(out, p);
    }
    step->state_bytes = places * sizeof(fl_warp_place);
    fl_step_planes_apart(step);
    step->mixing = FL_AVERAGES;
    step->cpu_ns_per_pixel = 2.5 * out->width * out->height / step->in.width / step->in.height;
    return FL_OK;
}

/* One side of a plane: sample i lies at `first` + i * `spacing`, in pixels from the picture's edge. */
typedef struct {
    double first, spacing;
    int in_count;
} sampling;

typedef struct {
    const fl_camera *camera;
    sampling across, down;
    int width;
    fl_dewarp_plane map;
    void *state;
} mapping;

static sampling sampling_of(int shift, bool cosited, int in_count)
{
    return (sampling){ 0.5 + fl_first_sample_offset(shift, cosited), 1 << shift, in_count };
}

/* Between the last sample and the picture's edge, that sample is repeated. */
static int32_t place_of(sampling side, double pixels)
{
    return fl_clamp((int)(((pixels - side.first) / side.spacing + 1) * FL_WARP_ONE + 0.5), FL_WARP_ONE,
                    side.in_count * FL_WARP_ONE);
}

/* A place that is left at zero lies outside. */
static void map_band(const void *context, fl_band band)
{
    const mapping *m = context;
    for (int y = band.top; y < band.bottom; y++) {
        fl_warp_place *row = fl_map_row(m->map, m->state, y);
        for (int x = 0; x < m->width; x++) {
            fl_point point = { m->across.first + x * m->across.spacing, m->down.first + y * m->down.spacing };
            if (fl_camera_trace(m->camera, &point))
                row[x] = (fl_warp_place){ place_of(m->across, point.x), place_of(m->down, point.y) };
        }
    }
}

static void fill_state(const fl_step *step, void *state)
{
    const fl_format *in = &step->in;
    const fl_camera camera = camera_for(step->params, in);
    for (int p = 0; has_own_map(in, p); p++) {
        const int width = fl_component_width(&step->out, p), height = fl_component_height(&step->out, p);
        fl_for_bands(height, fl_band_count(width, height, 1), map_band,
                     &(mapping){ &camera,
                                 sampling_of(fl_shift_x(in, p), fl_cosited_x(in), fl_component_width(in, p)),
                                 sampling_of(fl_shift_y(in, p), fl_cosited_y(in), fl_component_height(in, p)),
                                 width, ((const fl_dewarping *)step->planned)->planes[p], state });
    }
}

const fl_filter fl_filter_dewarp = {
    .name = "dewarp",
    .help = "Straighten a fisheye's or a wide lens's picture, or unroll it into a panorama",
    .details =
        "A lens puts radius r at r (1 + k1 r² + k2 r⁴). For a `fisheye`, r is the angle from its axis in "
        "radians, as in OpenCV's fisheye model, and `fov` spans the `diameter`: for one that fills the "
        "frame, set `diameter=100%` and the horizontal `fov`. For `barrel`, r is a share of half the "
        "diagonal, as in FFmpeg's `lenscorrection`, and `fov` matters only to `pan` and `tilt`. At a `zoom` "
        "of 1, a `flat` view spans 90 degrees of a fisheye, and keeps the scale of a barrel's centre. On the "
        "`ceiling`, `tilt` raises the view from straight down and `pan` turns it about the vertical, so "
        "people stay upright; the `panorama` is the full circle, with the rim at the top. On a `wall` it "
        "spans `fov`. Samples are interpolated bilinearly, to 1/256 of a pixel, so to shrink much, use "
        "`scale` afterwards. What lies outside the input is black, or transparent if the picture has alpha. "
        "The maps take 10 bytes for each pixel of a 4:2:0 output.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_dewarping),
    .plan = plan,
    .cpu = fl_dewarp_cpu,
    .cuda = FL_IF_CUDA(fl_dewarp_cuda),
    .check = check,
    .fill_state = fill_state,
};
