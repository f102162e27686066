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
        const int width = c->in->planes[p].width, height = c->in->planes[p].height;
        double *exact = zeroed(sizeof(double) * width * height);
        for (int i = 0; i < width * height; i++)
            exact[i] = sample_at(c->in, p, i % width, i / width);
        for (int y = 0; y < height; y++)
            blur_line(exact + (ptrdiff_t)y * width, width, 1, sigma / (1 << fl_shift_x(format, p)));
        for (int x = 0; x < width; x++)
            blur_line(exact + x, height, width, sigma / (1 << fl_shift_y(format, p)));
        /* Half a level is rounding. The promise is one level; this holds it to less, to catch a bias. */
        for (int i = 0; i < width * height; i++)
            assert_sample_near(c, p, i % width, i / width, exact[i], 0.6);
        free(exact);
    }
}

const definition gaussian_definition = { "gaussian", check };
