#include "kernels/definitions/definitions.h"

#include <math.h>

typedef struct {
    double brightness, contrast, saturation, gamma;
} settings;

/* Each option is often left alone, since that decides which planes are kept and how the rest are computed. */
static void append_options(fl_error *chain, const fl_format *format)
{
    (void)format;
    const double most_contrast = random_between(0, 4) ? 3 : 1000;
    fl_error_append(chain, "brightness=%.4f", random_between(0, 1) ? 0 : pow(2 * random_share() - 1, 3));
    fl_error_append(chain, ":contrast=%.4f",
                    random_between(0, 1) ? 1 : most_contrast * (2 * random_share() - 1));
    fl_error_append(chain, ":saturation=%.4f",
                    random_between(0, 1) ? 1 : fmax(3.3 * random_share() - 0.3, 0));
    fl_error_append(chain, ":gamma=%.4f", random_between(0, 1) ? 1 : pow(10, 2 * random_share() - 1));
}

static double new_luma(settings s, const fl_format *f, double level)
{
    if (s.brightness == 0 && s.contrast == 1 && s.gamma == 1)
        return level;
    const double black = f->full_range ? 0 : 16 << (f->depth - 8),
                 span = f->full_range ? fl_white(f) : 219 << (f->depth - 8);
    const double share = s.contrast * ((level - black) / span - 0.5) + 0.5 + s.brightness;
    return black + span * pow(fmin(fmax(share, 0), 1), 1 / s.gamma);
}

static double new_chroma(settings s, const fl_format *f, double level)
{
    if (s.saturation == 1)
        return level;
    const double unit = 1 << (f->depth - 8), reach = (f->full_range ? 128 : 112) * unit;
    return 128 * unit + fmin(fmax(s.saturation * (level - 128 * unit), -reach), reach);
}

static void check(const filter_case *c)
{
    const fl_format *f = &c->in->format;
    const settings s = { option_value(c, "brightness"), option_value(c, "contrast"),
                         option_value(c, "saturation"), option_value(c, "gamma") };
    assert_true(fl_format_equal(f, &c->out->format));
    for (int p = 0; p < fl_plane_count(f); p++) {
        for (int y = 0; y < c->in->planes[p].height; y++) {
            for (int x = 0; x < c->in->planes[p].width; x++) {
                double level = sample_at(c->in, p, x, y), tolerance = 0.53;
                if (p == fl_colour_count(f)) {
                    tolerance = 0;
                } else if (f->model == FL_RGB) {
                    const double luma =
                        floor(0.299 * sample_at(c->in, 0, x, y) + 0.587 * sample_at(c->in, 1, x, y) +
                              0.114 * sample_at(c->in, 2, x, y) + 0.5 + 1e-7);
                    level = new_luma(s, f, luma) + s.saturation * (level - luma);
                    tolerance *= 2; /* The new luma is a whole level too. */
                } else {
                    level = p ? new_chroma(s, f, level) : new_luma(s, f, level);
                }
                assert_sample_near(c, p, x, y, fmin(fmax(level, 0), fl_white(f)), tolerance);
            }
        }
    }
}

const definition color_definition = { "color", check, .append_options = append_options };
