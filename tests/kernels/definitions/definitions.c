#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const fl_option *option_named(const filter_case *c, const char *name)
{
    const fl_option *option = fl_option_find(c->link->filter->options, name);
    if (!option)
        fail_with("%s has no option %s", c->link->filter->name, name);
    return option;
}

double option_value(const filter_case *c, const char *name)
{
    const fl_option *option = option_named(c, name);
    const void *field = (const char *)c->link->params + option->offset;
    if (option->type == FL_TYPE_LENGTH)
        return ((const fl_length *)field)->value;
    return option->type == FL_TYPE_REAL ? *(const double *)field : *(const int *)field;
}

bool option_is(const filter_case *c, const char *name, const char *choice)
{
    return strcmp(option_named(c, name)->choices[(int)option_value(c, name)], choice) == 0;
}

grid grid_create(int width, int height)
{
    return (grid){ zeroed(sizeof(double) * width * height), width, height };
}

grid grid_of(const fl_picture *picture, int plane)
{
    const grid g = grid_create(picture->planes[plane].width, picture->planes[plane].height);
    for (int i = 0; i < g.width * g.height; i++)
        g.at[i] = sample_at(picture, plane, i % g.width, i / g.width);
    return g;
}

double *cell(grid g, int x, int y)
{
    return &g.at[fl_clamp(y, 0, g.height - 1) * g.width + fl_clamp(x, 0, g.width - 1)];
}

void sum_windows(grid g, int width, int height)
{
    const grid across = grid_create(g.width, g.height);
    for (int y = 0; y < g.height; y++)
        for (int k = 0; k < width; k++)
            for (int x = 0; x < g.width; x++)
                across.at[y * g.width + x] += *cell(g, x + k - width / 2, y);
    memset(g.at, 0, sizeof(double) * g.width * g.height);
    for (int y = 0; y < g.height; y++)
        for (int k = 0; k < height; k++)
            for (int x = 0; x < g.width; x++)
                g.at[y * g.width + x] += cell(across, 0, y + k - height / 2)[x];
    free(across.at);
}

void assert_sample_near(const filter_case *c, int plane, int x, int y, double expected, double tolerance)
{
    const int got = sample_at(c->out, plane, x, y);
    if (!(fabs(got - expected) <= tolerance))
        fail_with("%s on %s: plane %d at %d,%d is %d, not %.3f", c->chain,
                  describe_format(&c->in->format).text, plane, x, y, got, expected);
}

void assert_plane_near(const filter_case *c, int plane, grid expected, double tolerance)
{
    const fl_plane got = c->out->planes[plane];
    if (got.width != expected.width || got.height != expected.height)
        fail_with("%s on %s: plane %d is %dx%d, not %dx%d", c->chain, describe_format(&c->in->format).text,
                  plane, got.width, got.height, expected.width, expected.height);
    for (int i = 0; i < got.width * got.height; i++)
        assert_sample_near(c, plane, i % got.width, i / got.width,
                           fmin(fmax(expected.at[i], 0), fl_white(&c->out->format)), tolerance);
}
