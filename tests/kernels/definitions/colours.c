#include "kernels/definitions/colours.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    double red, blue;
    double black, luma_span, middle, chroma_span;
} coding;

static coding coding_of(const fl_format *f)
{
    const double unit = 1 << (f->depth - 8), white = fl_white(f);
    coding code = f->full_range ? (coding){ 0.299, 0.114, 0, white, 128 * unit, white }
                                : (coding){ 0.299, 0.114, 16 * unit, 219 * unit, 128 * unit, 224 * unit };
    if (f->matrix == 1)
        code.red = 0.2126, code.blue = 0.0722;
    if (f->matrix == 9)
        code.red = 0.2627, code.blue = 0.0593;
    return code;
}

static double clip(double value)
{
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

void rgb_of_levels(const fl_format *format, const double levels[3], double rgb[3])
{
    const coding k = coding_of(format);
    for (int i = 0; i < 3; i++)
        rgb[i] = (levels[format->model == FL_RGB ? i : 0] - k.black) / k.luma_span;
    if (format->model == FL_YUV) {
        rgb[0] += 2 * (1 - k.red) * (levels[2] - k.middle) / k.chroma_span;
        rgb[2] += 2 * (1 - k.blue) * (levels[1] - k.middle) / k.chroma_span;
        rgb[1] = (rgb[1] - k.red * rgb[0] - k.blue * rgb[2]) / (1 - k.red - k.blue);
    }
    for (int i = 0; i < 3; i++)
        rgb[i] = clip(rgb[i]);
}

double level_of_rgb(const fl_format *format, const double rgb[3], int plane)
{
    const coding k = coding_of(format);
    const double luma = k.red * clip(rgb[0]) + (1 - k.red - k.blue) * clip(rgb[1]) + k.blue * clip(rgb[2]);
    if (!fl_is_chroma(format, plane))
        return k.black + k.luma_span * (format->model == FL_RGB ? clip(rgb[plane]) : luma);
    const double chroma =
        plane == 1 ? (clip(rgb[2]) - luma) / (1 - k.blue) : (clip(rgb[0]) - luma) / (1 - k.red);
    return fmin(k.middle + k.chroma_span * chroma / 2, fl_white(format));
}

/* Along one side: the weights of three samples of one plane, for a sample of another. */
typedef struct {
    int first;
    double weights[3];
} neighbours;

static neighbours neighbours_of(int position, int own_shift, int other_shift, bool cosited)
{
    if (own_shift == other_shift)
        return (neighbours){ position, { 1 } };
    if (own_shift)
        return cosited ? (neighbours){ 2 * position - 1, { 0.25, 0.5, 0.25 } }
                       : (neighbours){ 2 * position, { 0.5, 0.5 } };
    const double place = (position - (cosited ? 0 : 0.5)) / 2, before = floor(place);
    return (neighbours){ (int)before, { 1 - (place - before), place - before } };
}

static double resampled(const fl_picture *in, int component, int plane, int x, int y)
{
    const fl_format *f = &in->format;
    const neighbours across = neighbours_of(x, fl_shift_x(f, plane), fl_shift_x(f, component),
                                            f->siting != FL_SITING_CENTRE),
                     down = neighbours_of(y, fl_shift_y(f, plane), fl_shift_y(f, component),
                                          f->siting == FL_SITING_TOP_LEFT);
    double level = 0;
    for (int row = 0; row < 3 && down.weights[row] > 0; row++)
        for (int column = 0; column < 3 && across.weights[column] > 0; column++)
            level += down.weights[row] * across.weights[column] *
                     sample_at(in, component, across.first + column, down.first + row);
    return level;
}

static void check_sample(const filter_case *c, const fl_format *in, colour_function *function, int p, int x,
                         int y)
{
    const fl_format *out = &c->out->format;
    double levels[3] = { 0 }, rgb[3], least[3], most[3];
    for (int i = 0; i < fl_colour_count(in); i++)
        levels[i] = resampled(c->in, i, p, x, y);
    rgb_of_levels(in, levels, rgb);
    function(rgb, least, most);
    /* Chroma rises with its own primary, and falls with the other two. */
    for (int i = 0; i < 3 && fl_is_chroma(out, p); i++) {
        const double lower = least[i];
        if (i != (p == 1 ? 2 : 0))
            least[i] = most[i], most[i] = lower;
    }
    const double low = level_of_rgb(out, least, p), high = level_of_rgb(out, most, p);
    assert_sample_near(c, p, x, y, (low + high) / 2, (high - low) / 2 + 0.52);
}

/* These functions are slow in float64, so of a large plane only every few samples are checked. */
void assert_recoloured(const filter_case *c, const fl_format *in, colour_function *function)
{
    const int colours = fl_colour_count(&c->out->format);
    for (int p = 0; p < fl_plane_count(&c->out->format); p++) {
        const int width = c->out->planes[p].width, count = width * c->out->planes[p].height;
        for (int i = 0; i < count; i += random_between(1, 1 + count / 1000)) {
            if (p < colours)
                check_sample(c, in, function, p, i % width, i / width);
            else
                assert_sample_near(c, p, i % width, i / width,
                                   sample_at(c->in, fl_colour_count(in), i % width, i / width), 0);
        }
    }
}

FILE *append_scratch_file(fl_error *chain)
{
    static FILE *file;
    if (!file)
        file = fdopen(memfd_create("scratch", MFD_CLOEXEC), "w");
    if (!file || fseek(file, 0, SEEK_SET) != 0 || ftruncate(fileno(file), 0) != 0)
        fail_with("cannot make a file in memory: %m");
    fl_error_append(chain, "file=/proc/self/fd/%d", fileno(file));
    return file;
}
