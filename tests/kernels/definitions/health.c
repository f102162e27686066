/* What one frame settles. Sequences are in test_watching.c. */
#include "kernels/definitions/definitions.h"

#include <math.h>
#include <string.h>

static void check(const filter_case *c)
{
    const fl_format *format = &c->in->format;
    const bool is_full = format->full_range || format->model == FL_RGB;
    const double unit = 1 << (format->depth - 8), black = is_full ? 0 : 16 * unit,
                 span = is_full ? fl_white(format) : 219 * unit;
    double least = INFINITY, most = -INFINITY;
    for (int p = 0; p < (format->model == FL_RGB ? 3 : 1); p++) {
        for (int i = 0; i < format->width * format->height; i++) {
            const double share = (sample_at(c->in, p, i % format->width, i / format->width) - black) / span;
            least = fmin(least, share);
            most = fmax(most, share);
        }
    }
    const char *reason = c->finding ? c->finding->reason : "none";
    assert_same_pictures(c->out, c->in, c->chain);
    assert_true(strcmp(reason, "ok") != 0 && strcmp(reason, "frozen") != 0);
    if (strcmp(typed_value(c, "after"), "0") != 0)
        assert_null(c->finding);
    else if (most < 0.1)
        assert_string_equal(reason, "dark");
    else if (least > 0.15)
        assert_string_not_equal(reason, "dark");
}

static void append_options(fl_error *chain, const fl_format *format)
{
    (void)format;
    fl_error_append(chain, "after=%s", random_between(0, 3) ? "0" : "0.5");
}

const definition health_definition = { "health", check, .append_options = append_options };
