#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* Blurs `count` values that lie `step` apart, in place. */
static void blur_line(double *line, int count, ptrdiff_t step, double sigma)
{
    const int radius = (int)ceil(3 * sigma);
    double *weights = zeroed(sizeof(double) * (radius + 1)), *copy = zeroed(sizeof(double) * count),
           total = 0;
    for (int k = -radius; k <= radius; k++)
        total += weights[abs(k)] = exp(-0.5 * (k / sigma) * (k / sigma));
    for (int i = 0; i < count; i++)
        copy[i] = line[i * step];
    for (int i = 0; i < count; i++) {
        line[i * step] = 0;
        for (int k = -radius; k <= radius; k++)
            line[i * step] += copy[fl_clamp(i + k, 0, count - 1)] * weights[abs(k)] / total;
    }
    free(weights);
    free(copy);
}

static void check(const filter_case *c)
{
    const fl_format *format = &c->in->format;
    const double sigma = option_value(c, "sigma");
    assert_true(fl_format_equal(format, &c->out->format));
    for (int p = 0; p < fl_plane_count(format); p++) {
        const grid exact = grid_of(c->in, p);
        for (int y = 0; y < exact.height; y++)
            blur_line(cell(exact, 0, y), exact.width, 1, sigma / (1 << fl_shift_x(format, p)));
        for (int x = 0; x < exact.width; x++)
            blur_line(cell(exact, x, 0), exact.height, exact.width, sigma / (1 << fl_shift_y(format, p)));
        /* Half a level is rounding. The promise is one level; this holds it to less, to catch a bias. */
        assert_plane_near(c, p, exact, 0.6);
        free(exact.at);
    }
}

const definition gaussian_definition = { "gaussian", check, .premultiplied_gain = always_mixes };
