/* Filters that remember earlier frames, on frames that follow from each other. */
#include "support/pictures.h"

#include <stdlib.h>

enum { FRAMES = 8 };

static const char *const chains[] = { "denoise",      "denoise=1", "denoise=0.1",   "denoise=noise=32",
                                      "denoise,gray", "clahe",     "clahe=40:3:2.5" };

/* A ramp that brightens, with a block that walks over it. `noise` is the most that is added, in levels of
 * 255.
 */
static void draw_frame(const fl_picture *picture, int frame, int noise)
{
    const int white = fl_white(&picture->format), spread = noise * white / 255;
    for (int p = 0; p < fl_plane_count(&picture->format); p++) {
        const fl_plane plane = picture->planes[p];
        for (int y = 0; y < plane.height; y++) {
            for (int x = 0; x < plane.width; x++) {
                const bool is_walker = abs(x - 3 * frame) < 9 && y > plane.height / 3;
                const int level = is_walker ? white : (x + y + frame) % 200 * white / 255;
                set_sample(picture, p, x, y, fl_clamp(level + random_between(-spread, spread), 0, white));
            }
        }
    }
}

static void back_ends_agree_over_time(void **state)
{
    (void)state;
    if (backend == cpu)
        skip();
    for (int i = 0; i < (few_cases ? 1 : 6) * FL_COUNT(chains); i++) {
        const char *chain = chains[i % FL_COUNT(chains)];
        const fl_format format = random_format(400, 150);
        const int noise = random_between(1, 4) * random_between(1, 8);
        guarded in = guarded_create(&format);
        rig *tested = rig_create(backend, &format, chain, NULL),
            *reference = rig_create(cpu, &format, chain, NULL);
        for (int frame = 0; frame < 2 * FRAMES; frame++) {
            draw_frame(&in.picture, frame, noise);
            assert_same_pictures(rig_run(tested, &in), rig_run(reference, &in), chain);
        }
        rig_destroy(reference);
        rig_destroy(tested);
        guarded_free(&in);
    }
}

static bool lumas_differ(const fl_picture *a, const fl_picture *b)
{
    for (int y = 0; y < a->format.height; y++)
        for (int x = 0; x < a->format.width; x++)
            if (sample_at(a, 0, x, y) != sample_at(b, 0, x, y))
                return true;
    return false;
}

static void a_break_is_like_a_new_start(void **state)
{
    (void)state;
    for (int i = 0; i < FL_COUNT(chains); i++) {
        fl_format format = random_format(1, 1);
        format.width = random_between(60, 130);
        format.height = random_between(40, 70);
        guarded in = guarded_create(&format);
        rig *broken = rig_create(backend, &format, chains[i], NULL),
            *unbroken = rig_create(backend, &format, chains[i], NULL),
            *fresh = rig_create(backend, &format, chains[i], NULL);
        const int before = 3 + i % 2;
        for (int frame = 0; frame < before; frame++) {
            draw_frame(&in.picture, frame, 12);
            assert_same_pictures(rig_run(broken, &in), rig_run(unbroken, &in), chains[i]);
        }
        rig_forget(broken);
        for (int frame = before; frame < before + 3; frame++) {
            draw_frame(&in.picture, frame, 12);
            const fl_picture *out = rig_run(broken, &in);
            assert_same_pictures(out, rig_run(fresh, &in), chains[i]);
            assert_true(lumas_differ(out, rig_run(unbroken, &in)));
        }
        rig_destroy(fresh);
        rig_destroy(unbroken);
        rig_destroy(broken);
        guarded_free(&in);
    }
}

/* It treats rows and columns alike, so a seam between bands or blocks, or a wrong border, shows on one side.
 */
static void denoise_has_no_seams_over_time(void **state)
{
    (void)state;
    const fl_format format = { 451, 301, FL_GRAY, .depth = 8, .full_range = true };
    guarded in = guarded_create(&format);
    rig *plain = rig_create(backend, &format, "denoise=noise=6", NULL),
        *turned = rig_create(backend, &format, "rotate=90,denoise=noise=6,rotate=270", NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        draw_frame(&in.picture, frame, 10);
        assert_same_pictures(rig_run(turned, &in), rig_run(plain, &in), "denoise, turned");
    }
    rig_destroy(turned);
    rig_destroy(plain);
    guarded_free(&in);
}

/* The greatest motion, with the least noise, is where 16 bits would overflow. */
static void denoise_follows_a_flash_at_once(void **state)
{
    (void)state;
    const fl_format format = { 40, 9, FL_GRAY, .depth = 10, .full_range = true };
    guarded in = guarded_create(&format);
    rig *tested = rig_create(backend, &format, "denoise=noise=0.5", NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < format.width * format.height; i++)
            set_sample(&in.picture, 0, i % format.width, i / format.width, frame / 3 % 2 * fl_white(&format));
        assert_same_pictures(rig_run(tested, &in), &in.picture, "denoise, flashing");
    }
    rig_destroy(tested);
    guarded_free(&in);
}

TEST_MAIN(cmocka_unit_test(back_ends_agree_over_time), cmocka_unit_test(a_break_is_like_a_new_start),
          cmocka_unit_test(denoise_has_no_seams_over_time), cmocka_unit_test(denoise_follows_a_flash_at_once))
