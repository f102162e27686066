#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

typedef double kernel(double distance, double stretch);

static double bicubic(double distance, double stretch)
{
    const double t = distance / stretch, a = -0.6; /* Keys' cubic. */
    return t <= 1  ? (a + 2) * t * t * t - (a + 3) * t * t + 1
           : t < 2 ? a * (t * t * t - 5 * t * t + 8 * t - 4)
                   : 0;
}

static double lanczos(double distance, double stretch)
{
    const double angle = M_PI * distance / stretch;
    return angle < 1e-9 ? 1 : angle < 3 * M_PI ? 3 * sin(angle) * sin(angle / 3) / (angle * angle) : 0;
}

static double bilinear(double distance, double stretch)
{
    return fmax(1 - distance / stretch, 0);
}

/* How much of an input sample the output sample covers. */
static double area(double distance, double stretch)
{
    return fmax(fmin(distance + 0.5, stretch / 2) - fmax(distance - 0.5, -stretch / 2), 0);
}

static kernel *kernel_of(const filter_case *c)
{
    return option_is(c, "method", "bicubic")    ? bicubic
           : option_is(c, "method", "lanczos")  ? lanczos
           : option_is(c, "method", "bilinear") ? bilinear
           : option_is(c, "method", "area")     ? area
                                                : NULL;
}

/* Resamples each row, and gives the result turned, so that a second call does the columns. `place` is where
 * the plane's first sample lies, in luma pixels from the edge. No kernel means the nearest sample. */
static grid resample_rows(grid in, kernel *weigh, int luma_from, int luma_to, int spacing, double place)
{
    const grid out = grid_create(in.height, fl_divide_up(luma_to, spacing));
    const double ratio = (double)luma_from / luma_to, stretch = fmax(ratio, 1);
    for (int x = 0; x < out.height; x++) {
        const double centre = ((place + x * spacing) * ratio - place) / spacing;
        double total = 0;
        for (int from = (int)(centre - 3 * stretch) - 1; from <= centre + 3 * stretch; from++) {
            const double weight =
                weigh ? weigh(fabs(from - centre), stretch) : from == floor(centre + 0.5 + 1e-9);
            total += weight;
            for (int y = 0; y < in.height; y++)
                *cell(out, y, x) += weight * *cell(in, from, y);
        }
        for (int y = 0; y < in.height; y++)
            *cell(out, y, x) /= total;
    }
    free(in.at);
    return out;
}

static int side_for(double wanted, int own, double other_wanted, int other)
{
    if (wanted >= 0)
        return wanted > 0 ? (int)wanted : own;
    const double in_shape = own * (other_wanted > 0 ? other_wanted : other) / other;
    return (int)(fmax(floor(in_shape / -wanted + 0.5), 1) * -wanted);
}

static void check(const filter_case *c)
{
    const fl_format *in = &c->in->format, *out = &c->out->format;
    const double width = option_value(c, "width"), height = option_value(c, "height");
    assert_int_equal(out->width, side_for(width, in->width, height, in->height));
    assert_int_equal(out->height, side_for(height, in->height, width, in->width));
    for (int p = 0; p < fl_plane_count(in); p++) {
        const int across = 1 << fl_shift_x(in, p), down = 1 << fl_shift_y(in, p);
        grid exact = resample_rows(grid_of(c->in, p), kernel_of(c), in->width, out->width, across,
                                   in->siting == FL_SITING_CENTRE ? across / 2.0 : 0.5);
        exact = resample_rows(exact, kernel_of(c), in->height, out->height, down,
                              in->siting == FL_SITING_TOP_LEFT ? 0.5 : down / 2.0);
        /* Rounding, and weights of 14 bits, whose errors on noise grow with the root of their number. */
        const double shrinking = fmax((double)in->width / out->width, (double)in->height / out->height);
        assert_plane_near(c, p, exact, 0.51 + fl_white(in) * (15 + sqrt(shrinking)) / 30000);
        free(exact.at);
    }
}

static double premultiplied_gain(const filter_case *c)
{
    const bool keeps_size =
        c->in->format.width == c->out->format.width && c->in->format.height == c->out->format.height;
    return keeps_size || !kernel_of(c) ? 0 : kernel_of(c) == bicubic || kernel_of(c) == lanczos ? 0.75 : 1;
}

const definition scale_definition = {
    "scale", check, { { "width", -2, 700 }, { "height", -2, 300 } }, .premultiplied_gain = premultiplied_gain
};
