#include "kernels/definitions/definitions.h"

static void append_options(fl_error *chain, const fl_format *format)
{
    const int width = random_between(1, format->width), height = random_between(1, format->height);
    fl_error_append(chain, "w=%d:h=%d", width, height);
    append_random_place(chain, "x", width, format->width);
    append_random_place(chain, "y", height, format->height);
}

static void check(const filter_case *c)
{
    const fl_format *in = &c->in->format, *out = &c->out->format;
    assert_int_equal(out->width, option_value(c, "width"));
    assert_int_equal(out->height, option_value(c, "height"));
    for (int p = 0; p < fl_plane_count(in); p++) {
        const int left = typed_place(c, "x", out->width, in->width, p),
                  top = typed_place(c, "y", out->height, in->height, p);
        for (int y = 0; y < c->out->planes[p].height; y++)
            for (int x = 0; x < c->out->planes[p].width; x++)
                assert_sample_near(c, p, x, y, sample_at(c->in, p, left + x, top + y), 0);
    }
}

const definition crop_definition = { "crop", check, .append_options = append_options };
