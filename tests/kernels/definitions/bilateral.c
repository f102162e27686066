#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* Wide squares are slow, so they go to small pictures. The narrowest row costs as much as 64 samples. */
static void append_options(fl_error *chain, const fl_format *format)
{
    const double affordable = fmin(fmax(sqrt(3e5 / (format->width + 64) / format->height) / 6, 0.35), 10);
    fl_error_append(chain, "sigma=%.4f:range=%.6f", 0.3 + (affordable - 0.3) * fmin(1.2 * random_share(), 1),
                    pow(0.001, random_share() * random_share()));
}

/* For the distances up to `most`; the caller frees it. */
static double *bell_curve(double sigma, int most)
{
    double *curve = zeroed(sizeof(double) * (most + 1));
    for (int k = 0; k <= most; k++)
        curve[k] = exp(-(double)k * k / (2 * sigma * sigma));
    return curve;
}

static void check_plane(const filter_case *c, int p, const double *by_difference)
{
    const double sigma_x = option_value(c, "sigma") / (1 << fl_shift_x(&c->in->format, p)),
                 sigma_y = option_value(c, "sigma") / (1 << fl_shift_y(&c->in->format, p));
    const int across = (int)ceil(3 * sigma_x), down = (int)ceil(3 * sigma_y);
    double *by_x = bell_curve(sigma_x, across), *by_y = bell_curve(sigma_y, down);
    const grid in = grid_of(c->in, p);
    for (int i = 0; i < in.width * in.height; i++) {
        const int x = i % in.width, y = i / in.width;
        double sum = 0, total = 0;
        for (int dy = -down; dy <= down; dy++) {
            const double *line = cell(in, 0, y + dy);
            for (int dx = -across; dx <= across; dx++) {
                const double level = line[fl_clamp(x + dx, 0, in.width - 1)],
                             weight =
                                 by_x[abs(dx)] * by_y[abs(dy)] * by_difference[(int)fabs(level - in.at[i])];
                sum += weight * level;
                total += weight;
            }
        }
        assert_sample_near(c, p, x, y, sum / total, 0.6);
    }
    free(in.at);
    free(by_x);
    free(by_y);
}

static void check(const filter_case *c)
{
    const fl_format *format = &c->in->format;
    assert_true(fl_format_equal(format, &c->out->format));
    double *by_difference = bell_curve(option_value(c, "range") * fl_white(format), fl_white(format));
    for (int p = 0; p < fl_plane_count(format); p++)
        check_plane(c, p, by_difference);
    free(by_difference);
}

const definition bilateral_definition = { "bilateral", check, .append_options = append_options,
                                          .premultiplied_gain = always_mixes };
