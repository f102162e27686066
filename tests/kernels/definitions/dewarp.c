#include "kernels/definitions/colours.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static void append_options(fl_error *chain, const fl_format *format)
{
    const bool is_fisheye = random_between(0, 2);
    if (is_fisheye)
        fl_error_append(chain, "lens=fisheye:view=%s:fov=%d:k1=%.3f:k2=%.4f:diameter=%d",
                        random_between(0, 1) ? "flat" : "panorama", random_between(100, 220),
                        0.08 * random_share() - 0.04, 0.004 * random_share() - 0.002,
                        random_between(1, fl_max(format->width, format->height)));
    else
        fl_error_append(chain, "lens=barrel:fov=%d:k1=%.3f:k2=%.3f", random_between(40, 120),
                        0.6 * random_share() - 0.4, -0.1 * random_share());
    const int reach = random_between(0, 3) ? 20 : 180;
    fl_error_append(chain, ":mount=%s:pan=%d:tilt=%d:zoom=%.2f:cx=%d:cy=%d:width=%d:height=%d",
                    random_between(0, 1) ? "wall" : "ceiling", random_between(-reach, reach),
                    random_between(-reach, reach), 0.4 + 2 * random_share(),
                    format->width / 2 + random_between(1, 2), format->height / 2 + random_between(1, 2),
                    random_between(1, format->width + 9), random_between(1, format->height + 9));
}

typedef struct {
    bool is_fisheye, is_panorama, is_on_ceiling;
    double fov, pan, tilt, zoom, k1, k2, diameter;
    double complex centre, in_size, out_size; /* With y pointing down. */
} setting;

/* A direction, as the lens sees it. */
typedef struct {
    double complex sideways;
    double ahead;
} direction;

static direction direction_of(const setting *s, double complex pixel)
{
    const double complex from_middle = (pixel - s->out_size / 2) / s->zoom,
                         share = from_middle / creal(s->out_size);
    if (s->is_panorama && s->is_on_ceiling) {
        const double off_axis = s->fov / 2 * (0.5 - cimag(from_middle) / cimag(s->out_size)) + s->tilt;
        if (off_axis < 0 || off_axis > M_PI)
            return (direction){ NAN, NAN };
        return (direction){ -I * sin(off_axis) * cexp(I * (2 * M_PI * creal(share) + s->pan)),
                            cos(off_axis) };
    }
    direction d = { 2 * share * (s->is_fisheye ? 1 : tan(s->fov / 2)), 1 };
    if (s->is_panorama) {
        const double longitude = s->fov * creal(share), latitude = s->fov * cimag(share);
        if (fabs(latitude) > M_PI / 2)
            return (direction){ NAN, NAN };
        d = (direction){ sin(longitude) * cos(latitude) + I * sin(latitude), cos(longitude) * cos(latitude) };
    }
    const double complex tilted = (d.ahead + I * cimag(d.sideways)) * cexp(-I * s->tilt);
    if (s->is_on_ceiling)
        return (direction){ (creal(d.sideways) + I * cimag(tilted)) * cexp(I * s->pan), creal(tilted) };
    const double complex panned = (creal(tilted) + I * creal(d.sideways)) * cexp(I * s->pan);
    return (direction){ cimag(panned) + I * cimag(tilted), creal(panned) };
}

static double bent(const setting *s, double r)
{
    return r + s->k1 * r * r * r + s->k2 * r * r * r * r * r;
}

/* NAN where the lens sees nothing. These distortions never unfold again, so their slope tells where they have
 * folded. */
static double complex source_of(const setting *s, double complex pixel)
{
    const direction d = direction_of(s, pixel);
    const double angle = atan2(cabs(d.sideways), d.ahead), half_diagonal = cabs(s->in_size) / 2;
    const double r =
        s->is_fisheye ? angle : tan(angle) / tan(s->fov / 2) * creal(s->in_size) / 2 / half_diagonal;
    if (r < 0 || bent(s, r + 1e-7) < bent(s, r))
        return NAN;
    return s->centre + cexp(I * carg(d.sideways)) * bent(s, r) *
                           (s->is_fisheye ? s->diameter / 2 / bent(s, s->fov / 2) : half_diagonal);
}

/* Bilinear, weighed by opacity. Places are rounded to 1/256 of a sample. */
static void check_sample(const filter_case *c, const setting *s, grid opacity, int p, int x, int y)
{
    const fl_format *f = &c->in->format;
    const int across = 1 << fl_shift_x(f, p), down = 1 << fl_shift_y(f, p), white = fl_white(f);
    const double complex first = (f->siting == FL_SITING_CENTRE ? across / 2.0 : 0.5) +
                                 I * (f->siting == FL_SITING_TOP_LEFT ? 0.5 : down / 2.0),
                         from = source_of(s, first + x * across + I * y * down);
    const double within =
        fmin(fmin(creal(from), f->width - creal(from)), fmin(cimag(from), f->height - cimag(from)));
    const bool is_alpha = p == fl_colour_count(f);
    if (isnan(creal(from)) || within < -1e-6)
        assert_sample_near(c, p, x, y, is_alpha ? 0 : level_of_rgb(f, (double[3]){ 0 }, p), 1e-6);
    if (isnan(creal(from)) || within < 1e-6)
        return;
    const double column = creal(from - first) / across, row = cimag(from - first) / down;
    double sum = 0, weight = 0;
    for (int i = 0; i < 4; i++) {
        const int near_x = (int)floor(column) + i % 2, near_y = (int)floor(row) + i / 2;
        const double share = (1 - fabs(column - near_x)) * (1 - fabs(row - near_y)) *
                             (is_alpha ? 1 : *cell(opacity, near_x, near_y));
        sum += share * sample_at(c->in, p, near_x, near_y);
        weight += share;
    }
    if (weight > 0)
        assert_sample_near(c, p, x, y, sum / weight, 0.51 + white / 250.0 / weight);
}

static void check(const filter_case *c)
{
    const double degree = M_PI / 180;
    const setting s = { option_is(c, "lens", "fisheye"),
                        option_is(c, "view", "panorama"),
                        option_is(c, "mount", "ceiling"),
                        degree * option_value(c, "fov"),
                        degree * option_value(c, "pan"),
                        degree * option_value(c, "tilt"),
                        option_value(c, "zoom"),
                        option_value(c, "k1"),
                        option_value(c, "k2"),
                        option_value(c, "diameter"),
                        option_value(c, "cx") + I * option_value(c, "cy"),
                        c->in->format.width + I * c->in->format.height,
                        option_value(c, "width") + I * option_value(c, "height") };
    assert_true(s.out_size == c->out->format.width + I * c->out->format.height);
    for (int p = 0; p < fl_plane_count(&c->in->format); p++) {
        const grid opacity = opacity_of(c->in, p);
        const int width = c->out->planes[p].width, count = width * c->out->planes[p].height;
        for (int i = 0; i < count; i += random_between(1, 1 + count / 1000))
            check_sample(c, &s, opacity, p, i % width, i / width);
        free(opacity.at);
    }
}

const definition dewarp_definition = { "dewarp", check, .append_options = append_options };
