/* With alpha, a filter F that mixes samples gives F(colour * opacity) / F(opacity). Both parts are pictures
 * of 16 bits without alpha, for which F has its own definition. */
#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

grid opacity_of(const fl_picture *picture, int plane)
{
    const fl_format *f = &picture->format;
    const grid opacity = grid_create(picture->planes[plane].width, picture->planes[plane].height);
    const grid alpha = grid_of(picture, f->has_alpha ? fl_colour_count(f) : 0);
    for (int i = 0; i < opacity.width * opacity.height; i++)
        opacity.at[i] = !f->has_alpha ? 1
                                      : sum_under(alpha, i % opacity.width, i / opacity.width,
                                                  fl_shift_x(f, plane), fl_shift_y(f, plane)) /
                                            4 / fl_white(f);
    free(alpha.at);
    return opacity;
}

static rig *filter_part(const definition *defined, const filter_case *c, double opaque, bool with_colour)
{
    fl_format format = c->in->format;
    format.has_alpha = false;
    format.depth = 16;
    guarded in = guarded_create(&format);
    for (int p = 0; p < fl_plane_count(&format); p++) {
        const grid opacity = opacity_of(c->in, p);
        for (int y = 0; y < opacity.height; y++) {
            for (int x = 0; x < opacity.width; x++) {
                const double colour =
                    with_colour ? (double)sample_at(c->in, p, x, y) / fl_white(&c->in->format) : 1;
                set_sample(&in.picture, p, x, y, (int)lround(opaque * colour * *cell(opacity, x, y)));
            }
        }
        free(opacity.at);
    }
    rig *r = rig_create(cpu, &format, c->chain, NULL);
    const fl_picture *out = rig_run(r, &in);
    if (with_colour) /* One check shows that F is right for this format, and checks are slow. */
        defined->check(&(filter_case){ c->chain, c->link, &in.picture, out });
    guarded_free(&in);
    return r;
}

void check_definition(const definition *defined, const filter_case *c)
{
    const double gain =
        c->in->format.has_alpha && defined->premultiplied_gain ? defined->premultiplied_gain(c) : 0;
    if (gain == 0) {
        defined->check(c);
        return;
    }
    const double opaque = gain * UINT16_MAX, white = fl_white(&c->in->format),
                 slack = 4; /* For a tie rounded otherwise. */
    rig *colour = filter_part(defined, c, opaque, true), *weights = filter_part(defined, c, opaque, false);
    fl_format expected = colour->outputs[0].picture.format;
    expected.has_alpha = true;
    expected.depth = c->in->format.depth;
    assert_true(fl_format_equal(&c->out->format, &expected));
    const int alpha = fl_colour_count(&expected);
    for (int p = 0; p <= alpha; p++) {
        for (int y = 0; y < c->out->planes[p].height; y++) {
            for (int x = 0; x < c->out->planes[p].width; x++) {
                const double above = p == alpha ? sample_at(&weights->outputs[0].picture, 0, x, y)
                                                : sample_at(&colour->outputs[0].picture, p, x, y),
                             below = p == alpha ? opaque : sample_at(&weights->outputs[0].picture, p, x, y);
                if (below > 0)
                    assert_sample_near(c, p, x, y, white * fmin(above / below, 1),
                                       0.51 + white * slack / below);
            }
        }
    }
    rig_destroy(colour);
    rig_destroy(weights);
}

double always_mixes(const filter_case *c)
{
    (void)c;
    return 1;
}
