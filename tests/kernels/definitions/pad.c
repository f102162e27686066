#include "kernels/definitions/definitions.h"

static void append_options(fl_error *chain, const fl_format *format)
{
    const int width = format->width + random_between(0, 40), height = format->height + random_between(0, 40);
    fl_error_append(chain, "w=%d:h=%d", width, height);
    append_random_place(chain, "x", format->width, width);
    append_random_place(chain, "y", format->height, height);
    append_random_colour(chain, "color", random_between(0, 1));
}

static void check(const filter_case *c)
{
    const fl_format *in = &c->in->format, *out = &c->out->format;
    assert_int_equal(out->width, option_value(c, "width"));
    assert_int_equal(out->height, option_value(c, "height"));
    double border[FL_MAX_PLANES];
    typed_colour(c, "color", border);
    for (int p = 0; p < fl_plane_count(in); p++) {
        const fl_plane inner = c->in->planes[p];
        const int left = typed_place(c, "x", in->width, out->width, p),
                  top = typed_place(c, "y", in->height, out->height, p);
        for (int y = 0; y < c->out->planes[p].height; y++) {
            for (int x = 0; x < c->out->planes[p].width; x++) {
                if (x >= left && x < left + inner.width && y >= top && y < top + inner.height)
                    assert_sample_near(c, p, x, y, sample_at(c->in, p, x - left, y - top), 0);
                else
                    assert_sample_near(c, p, x, y, border[p], 0.5001);
            }
        }
    }
}

const definition pad_definition = { "pad", check, .append_options = append_options };
