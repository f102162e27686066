/* The step that converts to an encoder's format. */
#include "support/pictures.h"

static const fl_format rgb = { .width = 4, .height = 4, .model = FL_RGB, .depth = 8, .full_range = true };

static fl_format yuv(int matrix, bool full_range, int depth)
{
    return (fl_format){ 4,
                        4,
                        FL_YUV,
                        .depth = depth,
                        .chroma_shift_x = 1,
                        .chroma_shift_y = 1,
                        .full_range = full_range,
                        .matrix = matrix };
}

static void assert_converts(fl_format from, const int *levels, fl_format to, const int *expected)
{
    guarded in = guarded_create(&from);
    for (int p = 0; p < fl_plane_count(&from); p++)
        for (int y = 0; y < in.picture.planes[p].height; y++)
            for (int x = 0; x < in.picture.planes[p].width; x++)
                set_sample(&in.picture, p, x, y, levels[p]);
    rig *r = rig_create(backend, &from, "", (rig_branch[]){ { "", &to }, { 0 } });
    const fl_picture *out = rig_run(r, &in);
    for (int p = 0; p < fl_plane_count(&to); p++) {
        assert_int_equal(sample_at(out, p, 0, 0), expected[p]);
        assert_int_equal(sample_at(out, p, 4, 4), expected[p]);
    }
    rig_destroy(r);
    guarded_free(&in);
}

#define LEVELS(...) ((const int[FL_MAX_PLANES]){ __VA_ARGS__ })

/* The levels of full-strength colour bars in BT.601, BT.709 and BT.2020. */
static void colours_get_the_standards_levels(void **state)
{
    (void)state;
    assert_converts(rgb, LEVELS(255, 0, 0), yuv(FL_MATRIX_BT601, false, 8), LEVELS(81, 90, 240));
    assert_converts(rgb, LEVELS(0, 255, 0), yuv(FL_MATRIX_BT601, false, 8), LEVELS(145, 54, 34));
    assert_converts(rgb, LEVELS(255, 0, 0), yuv(FL_MATRIX_BT709, false, 8), LEVELS(63, 102, 240));
    assert_converts(rgb, LEVELS(0, 0, 255), yuv(FL_MATRIX_BT709, false, 10), LEVELS(127, 960, 471));
    assert_converts(rgb, LEVELS(255, 0, 0), yuv(FL_MATRIX_BT2020, false, 10), LEVELS(294, 387, 960));
    assert_converts(yuv(FL_MATRIX_BT709, false, 10), LEVELS(691, 167, 105), rgb, LEVELS(0, 255, 0));
    assert_converts(yuv(FL_MATRIX_BT709, false, 10), LEVELS(250, 409, 960), yuv(FL_MATRIX_BT601, true, 8),
                    LEVELS(76, 85, 255));
}

static void ranges_and_depths_keep_black_and_white(void **state)
{
    (void)state;
    const fl_format limited = yuv(FL_MATRIX_BT709, false, 8), full = yuv(FL_MATRIX_BT709, true, 8);
    const fl_format gray16 = { 4, 4, FL_GRAY, .has_alpha = true, .depth = 16, .full_range = true };
    assert_converts(limited, LEVELS(16, 128, 128), full, LEVELS(0, 128, 128));
    assert_converts(full, LEVELS(255, 128, 128), limited, LEVELS(235, 128, 128));
    assert_converts(yuv(FL_MATRIX_BT709, false, 10), LEVELS(940, 514, 513), limited, LEVELS(235, 129, 128));
    assert_converts(limited, LEVELS(235, 20, 200), gray16, LEVELS(65535, 65535));
    assert_converts(gray16, LEVELS(0, 9), limited, LEVELS(16, 128, 128));
}

/* Chroma that rises by 8 for each luma pixel must still do so, in the same place, after resampling. */
static void chroma_stays_in_place(void **state)
{
    (void)state;
    for (fl_siting siting = FL_SITING_LEFT; siting <= FL_SITING_TOP_LEFT; siting++) {
        fl_format whole = yuv(FL_MATRIX_BT709, false, 8), halved = whole;
        whole.width = whole.height = halved.width = halved.height = 12;
        whole.chroma_shift_x = whole.chroma_shift_y = 0;
        halved.siting = siting;
        guarded ramps = guarded_create(&whole);
        for (int i = 0; i < 12 * 12; i++) {
            set_sample(&ramps.picture, 1, i % 12, i / 12, 8 * (i % 12));
            set_sample(&ramps.picture, 2, i % 12, i / 12, 8 * (i / 12));
        }
        rig *down = rig_create(backend, &whole, "", (rig_branch[]){ { "", &halved }, { 0 } });
        rig *up = rig_create(backend, &halved, "", (rig_branch[]){ { "", &whole }, { 0 } });
        const fl_picture *small = rig_run(down, &ramps), *large = rig_run(up, &down->outputs[0]);
        assert_int_equal(sample_at(small, 1, 2, 2), siting == FL_SITING_CENTRE ? 36 : 32);
        assert_int_equal(sample_at(small, 2, 2, 2), siting == FL_SITING_TOP_LEFT ? 32 : 36);
        for (int i = 4; i < 8; i++) {
            assert_int_equal(sample_at(large, 1, i, 5), 8 * i);
            assert_int_equal(sample_at(large, 2, 5, i), 8 * i);
        }
        rig_destroy(down);
        rig_destroy(up);
        guarded_free(&ramps);
    }
}

static void any_format_becomes_any_other_inside_its_guards(void **state)
{
    (void)state;
    for (int i = 0; i < 400; i++) {
        const fl_format from = random_format(i % 50 ? 150 : 900, i % 50 ? 40 : 600);
        fl_format to = random_format(1, 1);
        to.width = from.width + random_between(0, 1);
        to.height = from.height + random_between(0, 1);
        guarded in = guarded_create(&from);
        fill_randomly(&in.picture);
        const rig_branch branches[] = { { "", &to }, { 0 } };
        rig *tested = rig_create(backend, &from, "", branches),
            *reference = rig_create(cpu, &from, "", branches);
        assert_same_pictures(rig_run(tested, &in), rig_run(reference, &in), describe_format(&from).text);
        rig_destroy(tested);
        rig_destroy(reference);
        guarded_free(&in);
    }
}

TEST_MAIN(cmocka_unit_test(colours_get_the_standards_levels),
          cmocka_unit_test(ranges_and_depths_keep_black_and_white), cmocka_unit_test(chroma_stays_in_place),
          cmocka_unit_test(any_format_becomes_any_other_inside_its_guards))
