#include "kernels/definitions/definitions.h"

#include <math.h>

static void check(const filter_case *c)
{
    const fl_format *in = &c->in->format, *out = &c->out->format;
    assert_int_equal(out->model, FL_GRAY);
    assert_int_equal(out->depth, in->depth);
    assert_int_equal(out->full_range, in->full_range);
    assert_int_equal(out->has_alpha, in->has_alpha);
    for (int y = 0; y < in->height; y++) {
        for (int x = 0; x < in->width; x++) {
            double luma = sample_at(c->in, 0, x, y);
            if (in->model == FL_RGB)
                luma = 0.299 * luma + 0.587 * sample_at(c->in, 1, x, y) + 0.114 * sample_at(c->in, 2, x, y);
            assert_sample_near(c, 0, x, y, floor(luma + 0.5 + 1e-7),
                               0); /* An exact half may fall just short. */
            if (in->has_alpha)
                assert_sample_near(c, 1, x, y, sample_at(c->in, fl_colour_count(in), x, y), 0);
        }
    }
}

const definition gray_definition = { "gray", check };
