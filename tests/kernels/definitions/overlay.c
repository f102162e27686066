#include "kernels/definitions/colours.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "media/picture_file.h"

enum { MOST_SIDE = 48 };

/* What the latest file holds, and where it is to go. */
static struct {
    int width, height;
    fl_picture picture;
    fl_rect box;
} logo;

static int append_place(fl_error *chain, char name, int size, int whole, int margin)
{
    static const char *const names[2][3] = { { "left", "center", "right" }, { "top", "center", "bottom" } };
    const int kind = random_between(0, 5), offset = random_between(-size, whole);
    if (kind > 2) {
        fl_error_append(chain, ":%c=%d", name, offset);
        return offset;
    }
    fl_error_append(chain, ":%c=%s", name, names[name == 'y'][kind]);
    return kind == 0 ? margin : kind == 1 ? (int)floor((whole - size) / 2.0) : whole - size - margin;
}

static void write_random_bmp(FILE *file)
{
    const int32_t header[13] = {
        54 + 4 * logo.width * logo.height, 0, 54, 40, logo.width, -logo.height, 1 | 32 << 16
    };
    fputs("BM", file);
    fwrite(header, sizeof header, 1, file);
    for (int i = 0; i < 4 * logo.width * logo.height; i++)
        fputc(fl_clamp(random_between(-100, 355), 0, 255), file);
    fflush(file);
}

static void append_options(fl_error *chain, const fl_format *format)
{
    FILE *file = append_scratch_file(chain);
    logo.box.width = logo.width = random_between(1, MOST_SIDE);
    logo.box.height = logo.height = random_between(1, MOST_SIDE);
    write_random_bmp(file);
    free(logo.picture.planes[0].data);
    assert_ok(fl_picture_file_load(strchr(chain->text, '/'), &logo.picture, &err));
    if (random_between(0, 1)) {
        logo.box.width = random_between(1, random_between(0, 1) ? logo.width : format->width + 9);
        logo.box.height = fl_max((2 * logo.box.width * logo.height + logo.width) / (2 * logo.width), 1);
        fl_error_append(chain, ":width=%d", logo.box.width);
    }
    const int margin = random_between(0, 3);
    fl_error_append(chain, ":margin=%d:opacity=%g", margin, fl_min(random_between(0, 15), 10) / 10.0);
    logo.box.x = append_place(chain, 'x', logo.box.width, format->width, margin);
    logo.box.y = append_place(chain, 'y', logo.box.height, format->height, margin);
}

/* Scales the rows with a triangle that is as wide as the larger pixel, moves them, and makes columns of them.
 */
static grid scaled_and_transposed(grid from, int start, int size, int whole)
{
    const grid to = grid_create(from.height, whole);
    const double ratio = (double)from.width / size;
    for (int x = fl_max(start, 0); x < fl_min(start + size, whole); x++) {
        double weights[MOST_SIDE], total = 0;
        for (int i = 0; i < from.width; i++)
            total += weights[i] = fmax(1 - fabs(i + 0.5 - (x - start + 0.5) * ratio) / fmax(ratio, 1), 0);
        for (int i = 0; i < from.width; i++)
            for (int y = 0; weights[i] > 0 && y < from.height; y++)
                *cell(to, y, x) += weights[i] / total * *cell(from, i, y);
    }
    free(from.at);
    return to;
}

/* The logo's opacity at each of the frame's pixels, times its level in `plane` unless that is negative. */
static grid laid_out(const filter_case *c, int plane)
{
    const fl_format *f = &c->in->format;
    const grid g = grid_create(logo.width, logo.height);
    const double opacity = option_value(c, "opacity");
    for (int i = 0; i < g.width * g.height; i++) {
        double rgba[4];
        for (int k = 0; k < 4; k++)
            rgba[k] = sample_at(&logo.picture, k, i % g.width, i / g.width) / 255.0;
        g.at[i] = opacity * rgba[3] *
                  (plane < 0                     ? 1
                   : plane == fl_colour_count(f) ? fl_white(f)
                                                 : level_of_rgb(f, rgba, plane));
    }
    return scaled_and_transposed(scaled_and_transposed(g, logo.box.x, logo.box.width, f->width), logo.box.y,
                                 logo.box.height, f->height);
}

/* Porter and Duff's "over". */
static void check(const filter_case *c)
{
    const fl_format *f = &c->in->format;
    const grid cover = laid_out(c, -1);
    for (int p = 0; p < fl_plane_count(f); p++) {
        const grid paint = laid_out(c, p), under = opacity_of(c->in, p);
        const int shift_x = fl_shift_x(f, p), shift_y = fl_shift_y(f, p);
        for (int i = 0; i < under.width * under.height; i++) {
            const int x = i % under.width, y = i / under.width, sample = sample_at(c->in, p, x, y);
            const double top = sum_under(cover, x, y, shift_x, shift_y) / 4,
                         bottom = (1 - top) * (p == fl_colour_count(f) ? 1 : under.at[i]);
            /* The logo's level and opacity are rounded to 16 bits; full-range chroma is clipped only at the
             * end. */
            if (top > 0)
                assert_sample_near(c, p, x, y,
                                   (sum_under(paint, x, y, shift_x, shift_y) / 4 + bottom * sample) /
                                       (top + bottom),
                                   0.52 + (fl_is_chroma(f, p) && f->full_range ? 0.5 : 0) +
                                       fl_white(f) / 65535.0 / (top + bottom));
            else
                assert_sample_near(c, p, x, y, sample, 0);
        }
        free(paint.at);
        free(under.at);
    }
    free(cover.at);
}

const definition overlay_definition = { "overlay", check, .append_options = append_options };
