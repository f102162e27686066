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

const char *typed_value(const filter_case *c, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = c->chain; (at = strstr(at + 1, name));)
        if (strchr("=:", at[-1]) && at[length] == '=')
            return at + length + 1;
    return NULL;
}

void append_random_colour(fl_error *chain, const char *name, bool with_alpha)
{
    fl_error_append(chain, ":%s=#%06x", name, random_between(0, 0xffffff));
    if (with_alpha)
        fl_error_append(chain, "%02X", fl_clamp(random_between(-60, 315), 0, 255));
}

double typed_colour(const filter_case *c, const char *name, double levels[FL_MAX_PLANES])
{
    const fl_format *f = &c->out->format;
    const char *digits = typed_value(c, name) + 1;
    double rgba[4] = { 0, 0, 0, 1 };
    for (int i = 0; i < 4 && *digits && *digits != ':'; i++, digits += 2)
        rgba[i] = (double)strtol((char[]){ digits[0], digits[1], 0 }, NULL, 16) / 255;
    const double kr = f->matrix == 1   ? 0.2126
                      : f->matrix == 9 ? 0.2627
                                       : 0.299,
                 kb = f->matrix == 1   ? 0.0722
                      : f->matrix == 9 ? 0.0593
                                       : 0.114;
    const double luma = kr * rgba[0] + (1 - kr - kb) * rgba[1] + kb * rgba[2];
    const double white = fl_white(f), unit = 1 << (f->depth - 8),
                 chroma_span = f->full_range ? white : 224 * unit;
    levels[0] = f->full_range ? white * luma : unit * (16 + 219 * luma);
    levels[1] = fmin(128 * unit + chroma_span * (rgba[2] - luma) / (2 - 2 * kb), white);
    levels[2] = fmin(128 * unit + chroma_span * (rgba[0] - luma) / (2 - 2 * kr), white);
    for (int i = 0; f->model == FL_RGB && i < 3; i++)
        levels[i] = white * rgba[i];
    levels[fl_colour_count(f)] = white * rgba[3];
    return rgba[3];
}

void append_random_place(fl_error *chain, const char *name, int size, int whole)
{
    static const char *const names[2][3] = { { "left", "center", "right" }, { "top", "center", "bottom" } };
    const int kind = random_between(0, 7), offset = random_between(0, whole - size);
    if (kind < 3)
        fl_error_append(chain, ":%s=%s", name, names[*name == 'y'][kind]);
    else if (kind == 3)
        fl_error_append(chain, ":%s=%.6f%%", name, 100.0 * offset / whole);
    else if (kind < 7)
        fl_error_append(chain, ":%s=%d", name, offset);
}

int typed_place(const filter_case *c, const char *name, int size, int whole, int plane)
{
    const fl_format *f = &c->in->format;
    const int shift = *name == 'x' ? f->chroma_shift_x : f->chroma_shift_y;
    const char *typed = typed_value(c, name);
    int offset = ((whole - size) / 2 >> shift) << shift;
    if (typed && *typed != 'c') {
        char *end;
        const double number = strtod(typed, &end);
        offset =
            strchr("rb", *typed) ? whole - size : (int)lround(*end == '%' ? number * whole / 100 : number);
    }
    return fl_is_chroma(f, plane) ? offset >> shift : offset;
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

double sum_under(grid g, int x, int y, int shift_x, int shift_y)
{
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += *cell(g, (x << shift_x) + (i & shift_x), (y << shift_y) + (i >> 1 & shift_y));
    return sum;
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
