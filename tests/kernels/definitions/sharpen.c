#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* Wide blurs are slow to check, so they go to small pictures. */
static void append_options(fl_error *chain, const fl_format *format)
{
    const double affordable = fmin(fmax(3e5 / format->width / format->height, 2), 64);
    fl_error_append(chain, "amount=%.4f:sigma=%.4f", fmin(fmax(6 * random_share() - 0.3, 0), 5),
                    0.3 * pow(affordable / 0.3, random_share()));
}

/* Replaces `g` by its Gaussian blur. */
static void blur(grid g, double sigma)
{
    const int radius = (int)ceil(3 * sigma);
    const grid across = grid_create(g.width, g.height);
    double total = 0;
    for (int k = -radius; k <= radius; k++) {
        const double weight = exp(-k * k / (2 * sigma * sigma));
        total += weight;
        for (int y = 0; y < g.height; y++)
            for (int x = 0; x < g.width; x++)
                across.at[y * g.width + x] += weight * g.at[y * g.width + fl_clamp(x + k, 0, g.width - 1)];
    }
    for (int i = 0; i < g.width * g.height; i++)
        g.at[i] = 0;
    for (int k = -radius; k <= radius; k++) {
        const double weight = exp(-k * k / (2 * sigma * sigma)) / (total * total);
        for (int y = 0; y < g.height; y++) {
            const double *line = cell(across, 0, y + k);
            for (int x = 0; x < g.width; x++)
                g.at[y * g.width + x] += weight * line[x];
        }
    }
    free(across.at);
}

static void check_sharpened(const filter_case *c, int p, grid levels)
{
    const double amount = option_value(c, "amount"), white = fl_white(&c->in->format);
    const grid weighed = grid_of(c->in, p), opacity = opacity_of(c->in, p);
    for (int i = 0; i < levels.width * levels.height; i++)
        weighed.at[i] *= opacity.at[i];
    blur(weighed, option_value(c, "sigma"));
    blur(opacity, option_value(c, "sigma"));
    for (int i = 0; i < levels.width * levels.height; i++) {
        if (opacity.at[i] < 1e-4)
            continue; /* Nothing shows. */
        const double exact = levels.at[i] + amount * (levels.at[i] - weighed.at[i] / opacity.at[i]);
        /* With alpha, both sides of the ratio are rounded to 16 bits, twice. */
        const double slack =
            c->in->format.has_alpha ? amount * white * 2.5 / (UINT16_MAX * opacity.at[i]) : 0;
        assert_sample_near(c, p, i % levels.width, i / levels.width, fmin(fmax(exact, 0), white),
                           0.55 + 0.04 * amount + slack);
    }
    free(weighed.at);
    free(opacity.at);
}

static void check(const filter_case *c)
{
    const fl_format *format = &c->in->format;
    assert_true(fl_format_equal(format, &c->out->format));
    for (int p = 0; p < fl_plane_count(format); p++) {
        const grid levels = grid_of(c->in, p);
        if (p < (format->model == FL_RGB ? 3 : 1))
            check_sharpened(c, p, levels);
        else
            assert_plane_near(c, p, levels, 0);
        free(levels.at);
    }
}

const definition sharpen_definition = { "sharpen", check, .append_options = append_options };
