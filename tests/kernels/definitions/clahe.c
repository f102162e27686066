#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double black, white, bin_width, limit;
    int bins, across, down;
    grid luma;
    grid slopes,
        sums; /* A row for each tile: its limited histogram, whose mean is 1, and the sum before each bin. */
} equaliser;

/* Cuts the histogram at the limit, and pours what was cut evenly over the other bins, until none is left. */
static void limit_histogram(double *bins, int count, double limit)
{
    for (;;) {
        double excess = 0;
        int open = 0;
        for (int i = 0; i < count; i++) {
            excess += bins[i] > limit ? bins[i] - limit : 0;
            bins[i] = bins[i] > limit ? limit : bins[i];
            open += bins[i] < limit;
        }
        if (excess == 0 || open == 0)
            return;
        for (int i = 0; i < count; i++)
            bins[i] += bins[i] < limit ? excess / open : 0;
    }
}

static double above_black(const equaliser *e, double luma)
{
    return fmin(fmax(luma, e->black), e->white) - e->black;
}

static void make_curve(const equaliser *e, int column, int row)
{
    const int left = column * e->luma.width / e->across, right = (column + 1) * e->luma.width / e->across,
              top = row * e->luma.height / e->down, bottom = (row + 1) * e->luma.height / e->down;
    double *bins = cell(e->slopes, 0, row * e->across + column),
           *sums = cell(e->sums, 0, row * e->across + column);
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++)
            bins[(int)(above_black(e, *cell(e->luma, x, y)) / e->bin_width)] +=
                (double)e->bins / ((right - left) * (bottom - top));
    limit_histogram(bins, e->bins, e->limit);
    for (int i = 1; i < e->bins; i++)
        sums[i] = sums[i - 1] + bins[i - 1];
}

/* A level stands for the middle of the step that it covers. */
static double equalised(const equaliser *e, int x, int y)
{
    const double place = (above_black(e, *cell(e->luma, x, y)) + 0.5) / e->bin_width,
                 u = (x + 0.5) * e->across / e->luma.width - 0.5,
                 v = (y + 0.5) * e->down / e->luma.height - 0.5;
    const int bin = (int)place;
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        const int column = (int)floor(u) + i % 2, row = (int)floor(v) + i / 2,
                  tile = fl_clamp(row, 0, e->down - 1) * e->across + fl_clamp(column, 0, e->across - 1);
        sum += (1 - fabs(u - column)) * (1 - fabs(v - row)) *
               (*cell(e->sums, bin, tile) + *cell(e->slopes, bin, tile) * (place - bin));
    }
    return e->black + sum * e->bin_width - 0.5;
}

static void check_pixel(const filter_case *c, const equaliser *e, int x, int y)
{
    const double luma = *cell(e->luma, x, y), mapped = equalised(e, x, y), error = 0.01 + e->white * 3e-5;
    if (c->in->format.model != FL_RGB) {
        const bool is_outside = luma < e->black || luma > e->white;
        assert_sample_near(c, 0, x, y, is_outside ? luma : e->black + above_black(e, mapped), 0.5 + error);
        return;
    }
    const int brightest =
        fl_max(fl_max(sample_at(c->in, 0, x, y), sample_at(c->in, 1, x, y)), sample_at(c->in, 2, x, y));
    for (int p = 0; p < 3; p++) {
        const double level = sample_at(c->in, p, x, y);
        if (luma == 0)
            assert_sample_near(c, p, x, y, level, 0);
        else
            assert_sample_near(c, p, x, y, level * fmin(fmax(mapped, 0) / luma, e->white / brightest),
                               0.5 + error * level / luma);
    }
}

static void check(const filter_case *c)
{
    const fl_format *f = &c->in->format;
    const int unit = 1 << (f->depth - 8), tiles = (int)option_value(c, "tiles");
    equaliser e = { .black = f->full_range ? 0 : 16 * unit,
                    .white = f->full_range ? fl_white(f) : 235 * unit,
                    .bin_width = unit,
                    .limit = option_value(c, "limit"),
                    .bins = f->full_range ? 256 : 220,
                    .across = fl_max(fl_min(tiles, f->width / 8), 1),
                    .down = fl_max(fl_min(tiles, f->height / 8), 1),
                    .luma = grid_of(c->in, 0) };
    assert_true(fl_format_equal(f, &c->out->format));
    for (int i = 0; f->model == FL_RGB && i < f->width * f->height; i++)
        e.luma.at[i] = floor(0.299 * e.luma.at[i] + 0.587 * sample_at(c->in, 1, i % f->width, i / f->width) +
                             0.114 * sample_at(c->in, 2, i % f->width, i / f->width) + 0.5 + 1e-7);
    e.slopes = grid_create(e.bins, e.across * e.down);
    e.sums = grid_create(e.bins, e.across * e.down);
    for (int i = 0; i < e.across * e.down; i++)
        make_curve(&e, i % e.across, i / e.across);
    for (int i = 0; i < f->width * f->height; i++)
        check_pixel(c, &e, i % f->width, i / f->width);
    for (int p = f->model == FL_RGB ? 3 : 1; p < fl_plane_count(f); p++) {
        const grid kept = grid_of(c->in, p);
        assert_plane_near(c, p, kept, 0);
        free(kept.at);
    }
    free(e.luma.at);
    free(e.slopes.at);
    free(e.sums.at);
}

const definition clahe_definition = { "clahe", check };
