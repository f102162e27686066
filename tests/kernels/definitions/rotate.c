#include "kernels/definitions/definitions.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static void append_options(fl_error *chain, const fl_format *format)
{
    static const char *const flips[] = { "none", "horizontal", "vertical" };
    (void)format;
    const double angle = random_between(0, 1) ? 90 * random_between(-9, 9) : 1500 * random_share() - 750;
    fl_error_append(chain, "angle=%.4f:flip=%s", angle, flips[random_between(0, 2)]);
}

/* Places are complex, in luma pixels from the picture's centre. With y pointing down, multiplying by e^ia
 * turns clockwise. */
static double complex first_sample(const fl_format *f, int p)
{
    const double x = fl_shift_x(f, p) && f->siting == FL_SITING_CENTRE ? 0.5 : 0,
                 y = fl_shift_y(f, p) && f->siting != FL_SITING_TOP_LEFT ? 0.5 : 0;
    return x - (f->width - 1) / 2.0 + I * (y - (f->height - 1) / 2.0);
}

typedef struct {
    const filter_case *c;
    int plane;
    double complex undo;
    double sign_x, sign_y;
} turning;

/* In the samples of the input's plane. */
static double complex source_of(const turning *t, int x, int y)
{
    const fl_format *in = &t->c->in->format, *out = &t->c->out->format;
    const int p = t->plane;
    const double complex shown =
        first_sample(out, p) + (x << fl_shift_x(out, p)) + I * (y << fl_shift_y(out, p));
    const double complex from =
        (t->sign_x * creal(shown) + I * t->sign_y * cimag(shown)) * t->undo - first_sample(in, p);
    return creal(from) / (1 << fl_shift_x(in, p)) + I * cimag(from) / (1 << fl_shift_y(in, p));
}

static double keys_cubic(double t)
{
    const double a = -0.6;
    return t <= 1 ? ((a + 2) * t - (a + 3)) * t * t + 1 : a * (((t - 5) * t + 8) * t - 4);
}

/* A sample that lands in place is copied. */
static void check_quarter_turn(const turning *t, grid in, int x, int y)
{
    const double complex from = source_of(t, x, y);
    const double from_x = round(4 * creal(from)) / 4, from_y = round(4 * cimag(from)) / 4;
    const int left = (int)floor(from_x), top = (int)floor(from_y), white = fl_white(&t->c->in->format);
    double level = 0;
    for (int row = top - 1; row <= top + 2; row++)
        for (int column = left - 1; column <= left + 2; column++)
            level +=
                keys_cubic(fabs(from_x - column)) * keys_cubic(fabs(from_y - row)) * *cell(in, column, row);
    assert_sample_near(t->c, t->plane, x, y, fmin(fmax(level, 0), white),
                       from_x == left && from_y == top ? 1e-6 : 0.51 + white / 4000.0);
}

/* Bilinear, of colour times opacity, over the same of opacity. Places are rounded to 1/256 of a sample. */
static void check_interpolated(const turning *t, grid in, grid opacity, int x, int y)
{
    const fl_format *f = &t->c->in->format;
    const double complex from = source_of(t, x, y);
    const int left = (int)floor(creal(from)), top = (int)floor(cimag(from)), white = fl_white(f);
    const bool is_alpha = t->plane == fl_colour_count(f);
    const double black = (fl_is_chroma(f, t->plane) ? 128 : f->full_range ? 0 : 16) << (f->depth - 8);
    double level = 0, weight = 0;
    for (int row = top; row <= top + 1; row++) {
        for (int column = left; column <= left + 1; column++) {
            const bool inside = column >= 0 && column < in.width && row >= 0 && row < in.height;
            const double share = (1 - fabs(creal(from) - column)) * (1 - fabs(cimag(from) - row)) *
                                 (inside ? *cell(opacity, column, row) : !f->has_alpha);
            level += share * (!inside ? black : is_alpha ? white : *cell(in, column, row));
            weight += share;
        }
    }
    if (is_alpha)
        assert_sample_near(t->c, t->plane, x, y, level, 0.51 + white / 250.0);
    else if (weight > 0)
        assert_sample_near(t->c, t->plane, x, y, level / weight, 0.51 + white / 250.0 / weight);
}

static void check(const filter_case *c)
{
    const fl_format *in = &c->in->format, *out = &c->out->format;
    const double angle = option_value(c, "angle");
    const bool swaps = fabs(fmod(angle, 180)) == 90;
    assert_int_equal(out->width, swaps ? in->height : in->width);
    assert_int_equal(out->height, swaps ? in->width : in->height);
    for (int p = 0; p < fl_plane_count(in); p++) {
        const turning t = { c, p, cexp(-I * angle * M_PI / 180), option_is(c, "flip", "horizontal") ? -1 : 1,
                            option_is(c, "flip", "vertical") ? -1 : 1 };
        const grid levels = grid_of(c->in, p), opacity = opacity_of(c->in, p);
        for (int y = 0; y < c->out->planes[p].height; y++) {
            for (int x = 0; x < c->out->planes[p].width; x++) {
                if (fmod(angle, 90) == 0)
                    check_quarter_turn(&t, levels, x, y);
                else
                    check_interpolated(&t, levels, opacity, x, y);
            }
        }
        free(levels.at);
        free(opacity.at);
    }
}

const definition rotate_definition = { "rotate", check, .append_options = append_options };
