#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* Wide squares are slow, so they go to small pictures. The narrowest row costs as much as 64 samples. */
static void append_options(fl_error *chain, const fl_format *format)
{
    const int affordable = fl_clamp((int)(sqrt(3e5 / (format->width + 64) / format->height) / 2), 1, 15);
    fl_error_append(chain, "radius=%d",
                    random_between(0, 2) == 0 ? 1 : random_between(1, affordable + (affordable == 1)));
}

/* A level is the median if no more than half of the samples lie on either side of it. */
static void check(const filter_case *c)
{
    const fl_format *format = &c->in->format;
    assert_true(fl_format_equal(format, &c->out->format));
    for (int p = 0; p < fl_plane_count(format); p++) {
        const int across = (int)ceil(option_value(c, "radius") / (1 << fl_shift_x(format, p))),
                  down = (int)ceil(option_value(c, "radius") / (1 << fl_shift_y(format, p))),
                  half = (2 * across + 1) * (2 * down + 1) / 2;
        const grid in = grid_of(c->in, p);
        for (int i = 0; i < in.width * in.height; i++) {
            const int x = i % in.width, y = i / in.width, got = sample_at(c->out, p, x, y);
            int below = 0, above = 0;
            for (int dy = -down; dy <= down; dy++) {
                const double *line = cell(in, 0, y + dy);
                for (int dx = -across; dx <= across; dx++) {
                    const double level = line[fl_clamp(x + dx, 0, in.width - 1)];
                    below += level < got;
                    above += level > got;
                }
            }
            if (below > half || above > half)
                fail_with("%s on %s: plane %d at %d,%d is %d, with %d samples below it and %d above",
                          c->chain, describe_format(format).text, p, x, y, got, below, above);
        }
        free(in.at);
    }
}

const definition median_definition = { "median", check, .append_options = append_options,
                                       .premultiplied_gain = always_mixes };
