#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* Whole levels. Where alpha leaves a level too close to a half to tell how it rounds, `doubt` is 1. */
static grid brightness_of(const fl_picture *in, grid doubt)
{
    const fl_format *f = &in->format;
    const double black = f->full_range ? 0 : 16 << (f->depth - 8);
    const grid luma = grid_of(in, 0), opacity = opacity_of(in, 0);
    for (int i = 0; i < luma.width * luma.height; i++) {
        const int x = i % luma.width, y = i / luma.width;
        if (f->model == FL_RGB)
            luma.at[i] = floor(0.299 * luma.at[i] + 0.587 * sample_at(in, 1, x, y) +
                               0.114 * sample_at(in, 2, x, y) + 0.5 + 1e-7);
        const double over_black = black + (luma.at[i] - black) * opacity.at[i];
        luma.at[i] = round(over_black);
        doubt.at[i] = fabs(over_black - luma.at[i]) > 0.5 - 3e-7 * fl_white(f);
    }
    free(opacity.at);
    return luma;
}

static void check(const filter_case *c)
{
    static const double sobel[3][3] = { { -1, 0, 1 }, { -2, 0, 2 }, { -1, 0, 1 } };
    const fl_format *in = &c->in->format, *out = &c->out->format;
    assert_true(out->model == FL_GRAY && out->full_range && !out->has_alpha && out->depth == in->depth);
    const double white = fl_white(in),
                 gain = option_value(c, "gain") * (in->full_range ? 1 : white / (219 << (in->depth - 8)));
    const grid doubt = grid_create(in->width, in->height), luma = brightness_of(c->in, doubt);
    for (int y = 0; y < in->height; y++) {
        for (int x = 0; x < in->width; x++) {
            double across = 0, down = 0, doubts = 0;
            for (int k = 0; k < 9; k++) {
                const double level = *cell(luma, x + k % 3 - 1, y + k / 3 - 1);
                across += sobel[k / 3][k % 3] * level;
                down += sobel[k % 3][k / 3] * level;
                doubts += *cell(doubt, x + k % 3 - 1, y + k / 3 - 1);
            }
            assert_sample_near(c, 0, x, y, fmin(gain * sqrt(across * across + down * down), white),
                               0.52 + 2 * gain * doubts);
        }
    }
    free(luma.at);
    free(doubt.at);
}

/* On noise, most gains give plain white. */
static void append_options(fl_error *chain, const fl_format *format)
{
    (void)format;
    fl_error_append(chain, "gain=%.5f", 0.01 * pow(random_between(0, 3) ? 100 : 10000, random_share()));
}

const definition edges_definition = { "edges", check, .append_options = append_options };
