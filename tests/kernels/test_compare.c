/* The unfiltered picture beside the filtered one. */
#include "support/pictures.h"

/* From luma column `left` up to `right`, the output holds `part`, whose own left edge is at `offset`. */
static void assert_shows(const fl_picture *out, const fl_picture *part, int left, int right, int offset)
{
    const fl_format *f = &out->format;
    for (int p = 0; p < fl_plane_count(f); p++) {
        const int shift = fl_shift_x(f, p);
        if (shift != fl_shift_x(&part->format, p) || fl_shift_y(f, p) != fl_shift_y(&part->format, p))
            continue;
        for (int y = 0; y < out->planes[p].height; y++)
            for (int x = left >> shift; x << shift < right; x++)
                if (sample_at(out, p, x, y) != sample_at(part, p, x - (offset >> shift), y))
                    fail_with("%s: plane %d is wrong at %d,%d", describe_format(f).text, p, x, y);
    }
}

static void each_half_is_its_own_picture(void **state)
{
    (void)state;
    for (int i = 0; i < (few_cases ? 20 : 120); i++) {
        fl_format format = random_format(150, 40);
        format.orientation = random_between(0, 8);
        const fl_compare compare = i % 2 ? FL_COMPARE_SIDE : FL_COMPARE_SPLIT;
        guarded in = guarded_create(&format);
        fill_randomly(&in.picture);
        rig *both = rig_create_comparing(backend, &format, "box=2", NULL, compare),
            *plain = rig_create(cpu, &format, "", NULL), *filtered = rig_create(cpu, &format, "box=2", NULL);
        const fl_picture *out = rig_run(both, &in), *original = rig_run(plain, &in);
        const int width = original->format.width,
                  half = width / 2 - (original->format.chroma_shift_x & width / 2);
        const int seam = compare == FL_COMPARE_SIDE ? width : half,
                  offset = compare == FL_COMPARE_SIDE ? width : 0;
        assert_int_equal(out->format.width, offset + width);
        assert_int_equal(out->format.height, original->format.height);
        assert_int_equal(out->format.chroma_shift_x, original->format.chroma_shift_x && offset % 2 == 0);
        assert_shows(out, original, 0, seam, 0);
        assert_shows(out, rig_run(filtered, &in), seam, offset + width, offset);
        rig_destroy(both);
        rig_destroy(plain);
        rig_destroy(filtered);
        guarded_free(&in);
    }
}

static void halves_of_any_size_and_format_join_inside_their_guards(void **state)
{
    static const char *const chains[] = { "gray",       "scale=33:21,gray",
                                          "rotate=90",  "wave=show=field",
                                          "pad=171:60", "" };
    (void)state;
    for (int i = 0; i < (few_cases ? 12 : 120); i++) {
        const fl_format format = random_format(90, 40);
        const char *chain = chains[i / 2 % FL_COUNT(chains)];
        const fl_compare compare = i % 2 ? FL_COMPARE_SIDE : FL_COMPARE_SPLIT;
        guarded in = guarded_create(&format);
        fill_randomly(&in.picture);
        rig *tested = rig_create_comparing(backend, &format, chain, NULL, compare),
            *reference = rig_create_comparing(cpu, &format, chain, NULL, compare);
        const fl_picture *out = rig_run(tested, &in);
        assert_int_equal(out->format.model, format.model);
        assert_int_equal(out->format.has_alpha, format.has_alpha);
        assert_same_pictures(out, rig_run(reference, &in), chain);
        rig_destroy(tested);
        rig_destroy(reference);
        guarded_free(&in);
    }
}

TEST_MAIN(cmocka_unit_test(each_half_is_its_own_picture),
          cmocka_unit_test(halves_of_any_size_and_format_join_inside_their_guards))
