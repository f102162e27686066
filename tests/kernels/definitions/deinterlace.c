#include "kernels/definitions/definitions.h"

#include <math.h>

/* Each field repeats its own border. */
static double in_field(const filter_case *c, int plane, int x, int y)
{
    while (y < 0)
        y += 2;
    while (y >= c->in->planes[plane].height)
        y -= 2;
    return sample_at(c->in, plane, x, y);
}

static double interpolated(const filter_case *c, int plane, int x, int y)
{
    static const double weights[] = { 1, 0, -4, -1, 19, 2, 19, -1, -4, 0, 1 };
    double sum = 0;
    for (int i = 0; i < FL_COUNT(weights); i++)
        sum += weights[i] / 32 * in_field(c, plane, x, y + i - 5);
    return fmin(fmax(floor(sum + 0.5), 0), fl_white(&c->in->format));
}

/* A first frame, flagged as progressive. */
static void check(const filter_case *c)
{
    const bool acts = option_is(c, "when", "always");
    const int kept_row = option_is(c, "parity", "bff");
    for (int p = 0; p < fl_plane_count(&c->in->format); p++) {
        const fl_plane plane = c->in->planes[p];
        for (int y = 0; y < plane.height; y++) {
            const bool is_filled = acts && plane.height > 1 && y % 2 != kept_row;
            for (int x = 0; x < plane.width; x++)
                assert_sample_near(c, p, x, y,
                                   is_filled ? interpolated(c, p, x, y) : sample_at(c->in, p, x, y), 0);
        }
    }
}

const definition deinterlace_definition = { "deinterlace", check };
