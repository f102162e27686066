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
        }
        guarded in = guarded_create(&format);
        fill_randomly(&in.picture);
        rig *r = rig_create(backend, &format, trunk.text, branches);
        rig_run(r, &in);
        for (int b = 0; b < BRANCHES; b++)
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

TEST_MAIN(cmocka_unit_test(branches_equal_their_filters_run_one_by_one),
          cmocka_unit_test(a_plan_keeps_only_the_planes_that_it_needs))
