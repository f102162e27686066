#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* Algorithm 2 of Chambolle and Pock (2011) in float64, one plain sweep at a time. That its limit is the
 * minimum, tests/e2e/test_filters.py shows with another solver. */
typedef struct {
    grid input, estimate, ahead, dual_x, dual_y;
} solver;

static void raise_dual(const solver *s, double step, double weight)
{
    for (int i = 0; i < s->input.width * s->input.height; i++) {
        const int x = i % s->input.width, y = i / s->input.width;
        s->dual_x.at[i] += step * (*cell(s->ahead, x + 1, y) - s->ahead.at[i]);
        s->dual_y.at[i] += step * (*cell(s->ahead, x, y + 1) - s->ahead.at[i]);
        const double excess =
            sqrt(s->dual_x.at[i] * s->dual_x.at[i] + s->dual_y.at[i] * s->dual_y.at[i]) / weight;
        s->dual_x.at[i] /= excess > 1 ? excess : 1;
        s->dual_y.at[i] /= excess > 1 ? excess : 1;
    }
}

static void lower_primal(const solver *s, double step, double momentum)
{
    const int width = s->input.width;
    for (int i = 0; i < width * s->input.height; i++) {
        const double divergence = s->dual_x.at[i] - (i % width ? s->dual_x.at[i - 1] : 0) + s->dual_y.at[i] -
                                  (i >= width ? s->dual_y.at[i - width] : 0);
        const double next = (s->estimate.at[i] + step * (divergence + s->input.at[i])) / (1 + step);
        s->ahead.at[i] = next + momentum * (next - s->estimate.at[i]);
        s->estimate.at[i] = next;
    }
}

static void check(const filter_case *c)
{
    const int white = fl_white(&c->in->format);
    assert_true(fl_format_equal(&c->in->format, &c->out->format));
    for (int p = 0; p < fl_plane_count(&c->in->format); p++) {
        const int width = c->in->planes[p].width, height = c->in->planes[p].height;
        const solver s = { grid_of(c->in, p), grid_of(c->in, p), grid_of(c->in, p),
                           grid_create(width, height), grid_create(width, height) };
        double step = 1;
        for (int i = 0; i < option_value(c, "iterations"); i++) {
            const double momentum = 1 / sqrt(1 + 2 * 0.4 * step);
            raise_dual(&s, 1 / (8 * step), option_value(c, "weight") * white);
            lower_primal(&s, step, momentum);
            step *= momentum;
        }
        assert_plane_near(c, p, s.estimate, 0.5 + white * 2e-5);
        free(s.input.at);
        free(s.estimate.at);
        free(s.ahead.at);
        free(s.dual_x.at);
        free(s.dual_y.at);
    }
}

const definition tv_definition = {
    "tv", check, { { "weight", 0.0001, 1 }, { "iterations", 1, 26 } }, .premultiplied_gain = always_mixes
};
