/* Motion takes several frames, which test_watching.c gives it. */
#include "kernels/definitions/definitions.h"

static void check(const filter_case *c)
{
    assert_null(c->finding);
    assert_same_pictures(c->out, c->in, c->chain);
}

static void append_options(fl_error *chain, const fl_format *format)
{
    fl_error_append(chain, "threshold=%d:min_area=%g:hold=%d:show=%s", random_between(1, 60),
                    0.05 * random_share() * random_share(), random_between(0, 2),
                    random_between(0, 3) ? "boxes" : "none");
    if (random_between(0, 1))
        fl_error_append(chain, ":zone=0,0,1,%g,%g,1", 0.5 * random_share(), 0.5 * random_share());
    /* In a smaller picture it could touch every cell. */
    if (format->width >= 32 && random_between(0, 1))
        fl_error_append(chain, ":ignore=0.5,0,1,0,%g,1", 0.5 + 0.5 * random_share());
}

const definition motion_definition = { "motion", check, .append_options = append_options };
