/* The blending, in any format. The letters' shapes and the box's place come from white on black, which the
 * end-to-end tests hold against FFmpeg's drawtext. */
#include "kernels/definitions/definitions.h"

#include <stdlib.h>
#include <string.h>

static void append_options(fl_error *chain, const fl_format *format)
{
    static const char *const texts[] = { "W", "█ {name} █", "Åg%njQ 12%n%nlast",
                                         "A rather long line, to reach past the edge" };
    fl_error_append(chain, "text='%s':size=%d", texts[random_between(0, FL_COUNT(texts) - 1)],
                    random_between(4, random_between(0, 3) ? 24 : 300));
    if (random_between(0, 2)) {
        append_random_place(chain, "x", 1, format->width);
        append_random_place(chain, "y", 1, format->height);
    } else {
        fl_error_append(chain, ":x=%d:y=%d", random_between(-30, 0), random_between(-10, 0));
    }
    append_random_colour(chain, "color", true);
    append_random_colour(chain, "background", true);
}

/* From 0 to 1 for each pixel. */
static grid drawn_on_black(const filter_case *c, const char *colours)
{
    const fl_format *f = &c->in->format;
    const fl_format plain = { f->width,          f->height,         FL_YUV, .depth = 8, f->chroma_shift_x,
                              f->chroma_shift_y, .full_range = true };
    fl_error chain;
    fl_error_set(&chain, "%.*s%s", (int)(strstr(c->chain, ":color=") - c->chain), c->chain, colours);
    guarded black = guarded_create(&plain);
    memset(black.memory, 0, black.bytes);
    rig *r = rig_create(cpu, &plain, chain.text, NULL);
    const grid drawn = grid_of(rig_run(r, &black), 0);
    for (int i = 0; i < drawn.width * drawn.height; i++)
        drawn.at[i] /= 255;
    rig_destroy(r);
    guarded_free(&black);
    return drawn;
}

/* Porter and Duff's "over", twice. */
static void check(const filter_case *c)
{
    const fl_format *f = &c->in->format;
    const grid letters = drawn_on_black(c, ":color=white:background=none"),
               box = drawn_on_black(c, ":color=none:background=white");
    const grid alphas = grid_of(c->in, fl_plane_count(f) - 1);
    double ink[FL_MAX_PLANES], background[FL_MAX_PLANES];
    const double ink_alpha = typed_colour(c, "color", ink),
                 background_alpha = typed_colour(c, "background", background);
    for (int p = 0; p < fl_plane_count(f); p++) {
        const int shift_x = fl_shift_x(f, p), shift_y = fl_shift_y(f, p);
        for (int y = 0; y < c->in->planes[p].height; y++) {
            for (int x = 0; x < c->in->planes[p].width; x++) {
                const double top = ink_alpha * sum_under(letters, x, y, shift_x, shift_y) / 4;
                const double middle =
                    (1 - top) * background_alpha * sum_under(box, x, y, shift_x, shift_y) / 4;
                const double bottom =
                    (1 - top - middle) *
                    (f->has_alpha ? sum_under(alphas, x, y, shift_x, shift_y) / 4 / fl_white(f) : 1);
                const double alpha = top + middle + bottom, sample = sample_at(c->in, p, x, y);
                if (top + middle == 0)
                    assert_sample_near(c, p, x, y, sample, 0);
                else if (p == fl_colour_count(f))
                    assert_sample_near(c, p, x, y, alpha * fl_white(f), 0.52);
                else
                    assert_sample_near(
                        c, p, x, y, (top * ink[p] + middle * background[p] + bottom * sample) / alpha, 1.02);
            }
        }
    }
    free(letters.at);
    free(box.at);
    free(alphas.at);
}

const definition text_definition = { "text", check, .append_options = append_options };
