#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

static int ripple_size(const fl_format *format)
{
    return fl_max(fl_min(format->width, format->height) / 64, 4);
}

static bool moves(grid field, int x, int y)
{
    return x > 0 && x < field.width - 1 && y > 0 && y < field.height - 1;
}

static double laplacian(grid u, int x, int y)
{
    return *cell(u, x - 1, y) + *cell(u, x + 1, y) + *cell(u, x, y - 1) + *cell(u, x, y + 1) -
           4 * *cell(u, x, y);
}

/* A first frame shows no motion. */
static grid first_heights(const filter_case *c)
{
    const grid u = grid_create(c->in->format.width, c->in->format.height);
    const bool plucks = option_is(c, "excite", "pluck"), drops = option_is(c, "excite", "drop");
    const int centre_x = u.width / 2, centre_y = u.height / 2;
    for (int i = 0; i < u.width * u.height; i++) {
        const int x = i % u.width, y = i / u.width;
        if (!moves(u, x, y))
            continue;
        const double across = x / (u.width - 1.0), down = y / (u.height - 1.0);
        const double out = hypot(x - centre_x, y - centre_y) / (2 * ripple_size(&c->in->format));
        u.at[i] = plucks             ? 12 * across * (1 - across) * down * (1 - down)
                  : drops && out < 1 ? 3 * pow(1 - out * out, 3)
                                     : 0;
    }
    return u;
}

/* The textbook's three-level scheme, with a friction under which heights lose `damping` in each step. */
static grid solve(const filter_case *c)
{
    const double square = pow(option_value(c, "courant"), 2), kept = pow(1 - option_value(c, "damping"), 2),
                 friction = (1 - kept) / (1 + kept);
    grid now = first_heights(c), before = first_heights(c);
    for (int i = 0; option_is(c, "excite", "pluck") && i < now.width * now.height; i++)
        if (moves(now, i % now.width, i / now.width))
            before.at[i] += square / 2 * laplacian(now, i % now.width, i / now.width);
    for (int step = 0; step < option_value(c, "steps"); step++) {
        const grid next = before;
        for (int i = 0; i < now.width * now.height; i++)
            if (moves(now, i % now.width, i / now.width))
                next.at[i] = (2 * now.at[i] - (1 - friction) * before.at[i] +
                              square * laplacian(now, i % now.width, i / now.width)) /
                             (1 + friction);
        before = now;
        now = next;
    }
    free(before.at);
    return now;
}

static double interpolate(const fl_picture *picture, int plane, double x, double y)
{
    const int left = (int)floor(x), top = (int)floor(y);
    double sum = 0;
    for (int row = top; row <= top + 1; row++)
        for (int column = left; column <= left + 1; column++)
            sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) * sample_at(picture, plane, column, row);
    return sum;
}

/* Each pixel is taken from further up the slope. Places are rounded to 1/32 of a sample. */
static void check_refraction(const filter_case *c, grid u, int plane)
{
    const fl_format *format = &c->in->format;
    const int across = 1 << fl_shift_x(format, plane), down = 1 << fl_shift_y(format, plane);
    const double bend = 4 * pow(ripple_size(format), 2);
    for (int y = 0; y < c->in->planes[plane].height; y++) {
        for (int x = 0; x < c->in->planes[plane].width; x++) {
            const double slope_x =
                             (*cell(u, x * across + 1, y * down) - *cell(u, x * across - 1, y * down)) / 2,
                         slope_y =
                             (*cell(u, x * across, y * down + 1) - *cell(u, x * across, y * down - 1)) / 2;
            assert_sample_near(
                c, plane, x, y,
                interpolate(c->in, plane, x + bend * slope_x / across, y + bend * slope_y / down),
                slope_x == 0 && slope_y == 0 ? 0 : 0.5 + fl_white(format) / 31.0);
        }
    }
}

static void check(const filter_case *c)
{
    const grid u = solve(c);
    const int white = fl_white(&c->in->format);
    if (option_is(c, "show", "field")) {
        assert_int_equal(fl_plane_count(&c->out->format), 1);
        for (int i = 0; i < u.width * u.height; i++)
            u.at[i] = (u.at[i] + 1) / 2 * white;
        assert_plane_near(c, 0, u, 0.5 + white * 5e-6);
    } else {
        assert_true(fl_format_equal(&c->in->format, &c->out->format));
        for (int p = 0; p < fl_plane_count(&c->in->format); p++)
            check_refraction(c, u, p);
    }
    free(u.at);
}

static double premultiplied_gain(const filter_case *c)
{
    return option_is(c, "show", "refract");
}

const definition wave_definition = {
    "wave", check, { { "steps", 1, 35 } }, .premultiplied_gain = premultiplied_gain
};
