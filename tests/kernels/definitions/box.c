#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

static void check(const filter_case *c)
{
    const fl_format *format = &c->in->format;
    const double radius = option_value(c, "radius");
    assert_true(fl_format_equal(format, &c->out->format));
    for (int p = 0; p < fl_plane_count(format); p++) {
        const int width = 2 * (int)ceil(radius / (1 << fl_shift_x(format, p))) + 1,
                  height = 2 * (int)ceil(radius / (1 << fl_shift_y(format, p))) + 1;
        const grid exact = grid_of(c->in, p);
        for (int iteration = 0; iteration < option_value(c, "iterations"); iteration++) {
            sum_windows(exact, width, height);
            for (int i = 0; i < exact.width * exact.height; i++)
                exact.at[i] = floor(exact.at[i] / (width * height) + 0.5);
        }
        assert_plane_near(c, p, exact, 0);
        free(exact.at);
    }
}

const definition box_definition = {
    "box", check, { { "iterations", 1, 20 } }, .premultiplied_gain = always_mixes
};
