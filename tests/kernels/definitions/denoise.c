#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* A first frame gets only the spatial part. tests/kernels/test_sequences.c and tests/e2e/test_restoring.py
 * judge the rest. */
enum { GRID = 12, PATCH_WIDTH = 24, PATCH_HEIGHT = 12, CELLS = PATCH_WIDTH * PATCH_HEIGHT / 9 };

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The mean response of a patch's cells to Immerkaer's mask; 0 if most give none, and -1 if all do. */
static double patch_grain(grid in, int left, int top)
{
    static const int mask[9] = { 1, -2, 1, -2, 4, -2, 1, -2, 1 };
    double sum = 0;
    int silent = 0;
    for (int y = top; y < top + PATCH_HEIGHT; y += 3) {
        for (int x = left; x < left + PATCH_WIDTH; x += 3) {
            double response = 0;
            for (int i = 0; i < 9; i++)
                response +=
                    mask[i] * *cell(in, fl_min(x, in.width - 3) + i % 3, fl_min(y, in.height - 3) + i / 3);
            sum += fabs(response);
            silent += response == 0;
        }
    }
    return silent == CELLS ? -1 : silent > CELLS / 2 ? 0 : sum / CELLS;
}

static double measured_deviation(grid in)
{
    if (in.width < 3 || in.height < 3)
        return 0;
    const int across = fl_clamp(in.width / PATCH_WIDTH, 1, GRID),
              down = fl_clamp(in.height / PATCH_HEIGHT, 1, GRID);
    double grains[GRID * GRID];
    int count = 0;
    for (int row = 0; row < down; row++) {
        for (int column = 0; column < across; column++) {
            const double grain =
                patch_grain(in, (int)(fmax(in.width - PATCH_WIDTH, 0) * (column + 0.5) / across),
                            (int)(fmax(in.height - PATCH_HEIGHT, 0) * (row + 0.5) / down));
            if (grain >= 0)
                grains[count++] = grain;
        }
    }
    qsort(grains, count, sizeof *grains, by_size);
    return count ? grains[count / 4] * CELLS / 139 : 0;
}

static void check(const filter_case *c)
{
    const fl_format *format = &c->in->format;
    const double level = 1 << (format->depth - 8), given = option_value(c, "noise") * level;
    assert_true(fl_format_equal(format, &c->out->format));
    for (int p = 0; p < fl_plane_count(format); p++) {
        const grid in = grid_of(c->in, p), expected = grid_of(c->in, p);
        const double strength = p < fl_colour_count(format) ? option_value(c, "strength") : 0,
                     deviation = given > 0 ? given : fmin(measured_deviation(in), 32 * level),
                     reach = fmin(2.5 * 2 * strength * deviation, 64 * level);
        for (int i = 0; i < in.width * in.height; i++) {
            for (int k = 0; k < 9; k++) {
                const int dx = k % 3 - 1, dy = k / 3 - 1;
                const double gap = *cell(in, i % in.width + dx, i / in.width + dy) - in.at[i];
                expected.at[i] += (dx ? 0.25 : 0.5) * (dy ? 0.25 : 0.5) *
                                  (gap > reach    ? reach
                                   : gap < -reach ? -reach
                                                  : gap);
            }
        }
        assert_plane_near(c, p, expected, reach > 0 ? 0.5 + 0.06 * level : 0);
        free(in.at);
        free(expected.at);
    }
}

static void append_options(fl_error *chain, const fl_format *format)
{
    (void)format;
    fl_error_append(chain, "strength=%.2f:noise=%.1f", fl_clamp(random_between(-10, 110), 0, 100) / 100.0,
                    random_between(0, 2) ? 0 : 32 * random_share());
}

const definition denoise_definition = { "denoise", check, .append_options = append_options };
