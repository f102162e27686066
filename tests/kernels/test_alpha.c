/* What lies under transparent pixels never shows, and weighing by alpha changes no colour. */
#include "support/pictures.h"

#include <stdlib.h>

static const char *const mixing_chains[] = {
    "gaussian=1.5",
    "box=3",
    "box=1:4",
    "scale=61:47",
    "scale=17:13:lanczos",
    "scale=50%:method=area",
    "rotate=17",
    "wave=excite=drop",
    "mask=0,0,1,0,1,1:style=blur:size=4",
    "mask=0,0,1,0,1,1:style=pixelate:size=6",
    "tv=0.05:9",
};
/* tv shrinks each plane's edges by the same amount, not by the same share, so it does tint them. */
enum { LINEAR_CHAINS = FL_COUNT(mixing_chains) - 1 };

static fl_format random_alpha_format(void)
{
    fl_format format = random_format(1, 1);
    format.width = random_between(30, 50);
    format.height = random_between(20, 40);
    format.has_alpha = true;
    return format;
}

/* Blocks of 6 pixels are transparent, half so, or opaque. */
static int halves_at(int x, int y)
{
    return (x / 6 + y / 6) % 3;
}

static int visible_level(const fl_format *format, int plane)
{
    return (190 - 50 * plane) << (format->depth - 8);
}

/* One colour wherever it shows, and noise where it does not. */
static guarded flat_over_noise(const fl_format *f)
{
    guarded made = guarded_create(f);
    fill_randomly(&made.picture);
    for (int p = 0; p < fl_plane_count(f); p++) {
        for (int y = 0; y < made.picture.planes[p].height; y++) {
            for (int x = 0; x < made.picture.planes[p].width; x++) {
                const int halves = halves_at(x << fl_shift_x(f, p), y << fl_shift_y(f, p));
                if (p == fl_colour_count(f))
                    set_sample(&made.picture, p, x, y, fl_white(f) * halves / 2);
                else if (halves)
                    set_sample(&made.picture, p, x, y, visible_level(f, p));
            }
        }
    }
    return made;
}

/* To one level of 8 bits, wherever it is opaque enough to be seen. */
static void assert_flat(const fl_picture *out, const char *chain)
{
    const fl_format *f = &out->format;
    for (int p = 0; p < fl_colour_count(f); p++) {
        for (int y = 0; y < out->planes[p].height; y++) {
            for (int x = 0; x < out->planes[p].width; x++) {
                const int alpha =
                    sample_at(out, fl_colour_count(f), x << fl_shift_x(f, p), y << fl_shift_y(f, p));
                const int least = fl_shift_x(f, p) || fl_shift_y(f, p) ? fl_white(f) / 2 : fl_white(f) / 50;
                if (alpha > least && abs(sample_at(out, p, x, y) - visible_level(f, p)) > 1 << (f->depth - 8))
                    fail_with("%s on %s: plane %d at %d,%d is %d", chain, describe_format(f).text, p, x, y,
                              sample_at(out, p, x, y));
            }
        }
    }
}

static void assert_hides(const fl_format *format, const char *chain, const fl_format *output, bool stays_flat)
{
    guarded one = flat_over_noise(format), other = flat_over_noise(format);
    const rig_branch branches[] = { { "", output }, { 0 } };
    rig *tested = rig_create(backend, format, chain, branches),
        *reference = rig_create(cpu, format, chain, branches);
    const fl_picture *out = rig_run(tested, &one);
    assert_same_pictures(out, rig_run(reference, &other), chain);
    if (stays_flat)
        assert_flat(out, chain);
    rig_destroy(tested);
    rig_destroy(reference);
    guarded_free(&one);
    guarded_free(&other);
}

static void filters_show_nothing_of_hidden_colour(void **state)
{
    (void)state;
    for (int i = 0; i < (few_cases ? 2 : 20) * FL_COUNT(mixing_chains); i++) {
        const fl_format format = random_alpha_format();
        const int chain = i % FL_COUNT(mixing_chains);
        assert_hides(&format, mixing_chains[chain], NULL, chain < LINEAR_CHAINS);
    }
}

static void fitting_subsampling_and_flattening_show_nothing_of_it(void **state)
{
    (void)state;
    for (int i = 0; i < (few_cases ? 6 : 40); i++) {
        const fl_format format = random_alpha_format();
        fl_format fitted = format, opaque = random_format(60, 60), whole = format;
        fitted.width *= 2;
        fitted.height *= 2;
        opaque.has_alpha = false;
        whole.model = FL_YUV;
        whole.chroma_shift_x = whole.chroma_shift_y = 0;
        fl_format halved = whole;
        halved.chroma_shift_x = 1;
        halved.chroma_shift_y = i % 2;
        assert_hides(&format, "", &fitted, true);
        assert_hides(&format, "", &opaque, false);
        assert_hides(&whole, "", &halved, true);
    }
}

static void an_output_without_alpha_gets_the_picture_over_black(void **state)
{
    (void)state;
    const fl_format format = { 18, 2, FL_YUV, .has_alpha = true, .depth = 8, .chroma_shift_x = 1 };
    fl_format opaque = format;
    opaque.has_alpha = false;
    guarded in = flat_over_noise(&format);
    rig *r = rig_create(backend, &format, "", (rig_branch[]){ { "", &opaque }, { 0 } });
    const fl_picture *out = rig_run(r, &in);
    const int expected[3][3] = { { 16, 103, 190 }, { 128, 134, 140 }, { 128, 109, 90 } };
    for (int p = 0; p < 3; p++)
        for (int halves = 0; halves < 3; halves++)
            assert_int_equal(sample_at(out, p, halves * (p ? 3 : 6), 0), expected[p][halves]);
    rig_destroy(r);
    guarded_free(&in);
}

static void an_opaque_picture_comes_out_as_one_without_alpha_does(void **state)
{
    static const struct {
        const char *chain;
        int tolerance;
    } cases[] = { { "box=3", 0 },
                  { "mask=0,0,1,0,1,1:style=pixelate", 0 },
                  { "wave=excite=drop", 0 },
                  { "gaussian=2", 1 },
                  { "scale=61:47:lanczos", 1 },
                  { "tv=0.1:20", 1 } };
    (void)state;
    for (int i = 0; i < (few_cases ? 1 : 10) * FL_COUNT(cases); i++) {
        const char *chain = cases[i % FL_COUNT(cases)].chain;
        fl_format format = random_alpha_format();
        format.depth = 8;
        guarded in = guarded_create(&format);
        fill_randomly(&in.picture);
        for (int at = 0; at < format.width * format.height; at++)
            set_sample(&in.picture, fl_colour_count(&format), at % format.width, at / format.width, 255);
        rig *with = rig_create(backend, &format, chain, NULL);
        const fl_picture *out = rig_run(with, &in);
        in.picture.format.has_alpha = false;
        rig *without = rig_create(backend, &in.picture.format, chain, NULL);
        const fl_picture *expected = rig_run(without, &in);
        for (int p = 0; p < fl_plane_count(&format); p++) {
            for (int at = 0; at < out->planes[p].width * out->planes[p].height; at++) {
                const int x = at % out->planes[p].width, y = at / out->planes[p].width;
                const int level = p < fl_colour_count(&format) ? sample_at(expected, p, x, y) : 255;
                if (abs(sample_at(out, p, x, y) - level) > cases[i % FL_COUNT(cases)].tolerance)
                    fail_with("%s on %s: plane %d differs at %d,%d", chain, describe_format(&format).text, p,
                              x, y);
            }
        }
        rig_destroy(with);
        rig_destroy(without);
        guarded_free(&in);
    }
}

TEST_MAIN(cmocka_unit_test(filters_show_nothing_of_hidden_colour),
          cmocka_unit_test(fitting_subsampling_and_flattening_show_nothing_of_it),
          cmocka_unit_test(an_output_without_alpha_gets_the_picture_over_black),
          cmocka_unit_test(an_opaque_picture_comes_out_as_one_without_alpha_does))
