/* The planner shares, drops and reuses planes. None of that may show in the pictures. */
#include "support/pictures.h"

#include <string.h>

static const char *const filters[] = { "gaussian=0.7", "gaussian=5", "gray", "" };

static void append_filters(const char **list, int count, fl_error *text)
{
    fl_error_set(text, "%s", "");
    for (int i = 0; i < count; i++) {
        list[i] = filters[random_between(0, FL_COUNT(filters) - 1)];
        fl_error_append(text, "%s,", list[i]);
    }
}

/* One plan for each filter leaves the planner nothing to be clever with. */
static void assert_equals_one_by_one(const fl_picture *got, const guarded *in, const char *const *list,
                                     int count)
{
    rig *previous = NULL;
    for (int i = 0; i < count; i++) {
        const guarded *from = previous ? &previous->outputs[0] : in;
        rig *next = rig_create(cpu, &from->picture.format, list[i], NULL);
        rig_run(next, from);
        if (previous)
            rig_destroy(previous);
        previous = next;
    }
    assert_same_pictures(got, previous ? &previous->outputs[0].picture : &in->picture, "a branch");
    if (previous)
        rig_destroy(previous);
}

static void branches_equal_their_filters_run_one_by_one(void **state)
{
    (void)state;
    enum { BRANCHES = 3, TRUNK_STEPS = 3, BRANCH_STEPS = 2 };
    for (int i = 0; i < 60; i++) {
        const fl_format format = random_format(90, 60);
        const char *lists[BRANCHES][TRUNK_STEPS + BRANCH_STEPS];
        fl_error trunk, texts[BRANCHES];
        rig_branch branches[BRANCHES + 1] = { 0 };
        append_filters(lists[0], TRUNK_STEPS, &trunk);
        for (int b = 0; b < BRANCHES; b++) {
            memmove(lists[b], lists[0], TRUNK_STEPS * sizeof(const char *));
            append_filters(lists[b] + TRUNK_STEPS, BRANCH_STEPS, &texts[b]);
            branches[b].filters = texts[b].text;
            branches[b].is_skippable = random_between(0, 1);
        }
        guarded in = guarded_create(&format);
        fill_randomly(&in.picture);
        rig *r = rig_create(backend, &format, trunk.text, branches);
        r->skipped_branches = r->request.skippable_branches & random_between(0, (1 << BRANCHES) - 1);
        rig_run(r, &in);
        for (int b = 0; b < BRANCHES; b++)
            if (!(r->skipped_branches & 1U << b))
                assert_equals_one_by_one(&r->outputs[b].picture, &in, lists[b], TRUNK_STEPS + BRANCH_STEPS);
        rig_destroy(r);
        guarded_free(&in);
    }
}

static size_t planned_bytes(const char *chain)
{
    const fl_format format = { 256, 256, FL_YUV, .depth = 8 };
    rig *r = rig_create(backend, &format, chain, NULL);
    const size_t bytes = r->account.bytes[FL_MEMORY_DEVICE];
    rig_destroy(r);
    return bytes;
}

static void a_plan_keeps_only_the_planes_that_it_needs(void **state)
{
    (void)state;
    const size_t plane = (size_t)256 * 256, scratch = planned_bytes("gaussian");
    assert_true(scratch < plane);
    assert_int_equal(planned_bytes("gaussian,gaussian") - scratch, 3 * plane);
    assert_int_equal(planned_bytes("gaussian,gaussian,gray") - scratch, plane);
    assert_int_equal(planned_bytes("gaussian,gaussian,gaussian,gaussian,gaussian,gaussian") - scratch,
                     6 * plane);
}

static void fill_flat(const fl_picture *picture, const int levels[FL_MAX_PLANES])
{
    for (int p = 0; p < FL_MAX_PLANES; p++)
        for (int y = 0; y < picture->planes[p].height; y++)
            memset(fl_row(picture->planes[p], y), levels[p], picture->planes[p].width);
}

static void a_skipped_detector_finds_nothing(void **state)
{
    (void)state;
    const fl_format format = { 64, 64, FL_YUV, .depth = 8 };
    guarded in = guarded_create(&format);
    fill_flat(&in.picture, (int[FL_MAX_PLANES]){ 150, 100, 150 });
    rig *r =
        rig_create(backend, &format, "", (rig_branch[]){ { "skin", NULL, true }, { "crop=32,skin" }, { 0 } });
    for (int frame = 0; frame < 4; frame++) {
        r->skipped_branches = frame % 2;
        rig_run(r, &in);
        assert_int_equal(r->finding_count, 2 - frame % 2);
    }
    rig_destroy(r);
    guarded_free(&in);
}

/* Its state is undefined until then, however many frames the trunk has had. */
static void a_filter_starts_with_the_first_frame_that_its_branch_takes(void **state)
{
    (void)state;
    const fl_format format = { 64, 48, FL_GRAY, .depth = 8 };
    const char *chain = "wave=excite=pluck:show=field";
    guarded in = guarded_create(&format);
    rig *late = rig_create(backend, &format, "", (rig_branch[]){ { chain, NULL, true }, { 0 } });
    rig *prompt = rig_create(backend, &format, chain, NULL);
    late->skipped_branches = 1;
    rig_run(late, &in);
    late->skipped_branches = 0;
    assert_same_pictures(rig_run(late, &in), rig_run(prompt, &in), chain);
    rig_destroy(late);
    rig_destroy(prompt);
    guarded_free(&in);
}

static void another_size_keeps_its_shape_between_black_bars(void **state)
{
    (void)state;
    static const struct {
        int width, height;
        fl_ratio pixel_shape;
        fl_rect shown;
    } cases[] = {
        { 64, 48, { 0, 1 }, { 20, 0, 120, 90 } }, { 640, 160, { 1, 1 }, { 0, 24, 160, 40 } },
        { 64, 48, { 4, 3 }, { 0, 0, 160, 90 } },  { 854, 480, { 0, 0 }, { 0, 0, 160, 90 } },
        { 1, 400, { 0, 1 }, { 78, 0, 2, 90 } },
    };
    const fl_format output = { 160, 90, FL_YUV, .depth = 8, .chroma_shift_x = 1, .chroma_shift_y = 1 };
    const int colour[FL_MAX_PLANES] = { 200, 90, 170 }, black[FL_MAX_PLANES] = { 16, 128, 128 };
    for (int i = 0; i < FL_COUNT(cases); i++) {
        fl_format format = output;
        format.width = cases[i].width;
        format.height = cases[i].height;
        format.pixel_shape = cases[i].pixel_shape;
        guarded in = guarded_create(&format), expected = guarded_create(&output);
        fill_flat(&in.picture, colour);
        fill_flat(&expected.picture, black);
        const fl_rect shown = cases[i].shown;
        for (int p = 0; p < 3; p++)
            for (int y = shown.y; y < shown.y + shown.height; y++)
                for (int x = shown.x; x < shown.x + shown.width; x++)
                    set_sample(&expected.picture, p, x >> (p > 0), y >> (p > 0), colour[p]);
        rig *r = rig_create(backend, &format, "", (rig_branch[]){ { "", &output }, { 0 } });
        assert_same_pictures(rig_run(r, &in), &expected.picture, describe_format(&format).text);
        rig_destroy(r);
        guarded_free(&in);
        guarded_free(&expected);
    }
}

TEST_MAIN(cmocka_unit_test(a_skipped_detector_finds_nothing),
          cmocka_unit_test(a_filter_starts_with_the_first_frame_that_its_branch_takes),
          cmocka_unit_test(another_size_keeps_its_shape_between_black_bars),
          cmocka_unit_test(branches_equal_their_filters_run_one_by_one),
          cmocka_unit_test(a_plan_keeps_only_the_planes_that_it_needs))
