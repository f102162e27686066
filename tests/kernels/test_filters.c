/* Every registered filter, on random formats, sizes and options: against its definition, and CUDA against the
 * CPU. */
#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "chain/registry.h"

enum { CASES = 120, LARGE_CASES = 6, FRAMES = 3 };

/* FRAMELATHE_TEST_FILTERS may narrow the run to some names, with commas between them. */
static bool is_wanted(const char *filter)
{
    const char *wanted = getenv("FRAMELATHE_TEST_FILTERS");
    return !wanted || strstr(wanted, filter);
}

/* The limits are favoured, and then small values, where kernels have their special cases. */
static double random_value(double least, double most)
{
    const int kind = random_between(0, 9);
    return kind == 0   ? least
           : kind == 1 ? most
                       : least + (most - least) * pow(random_share(), kind < 5 ? 1 : 6);
}

static void append_random_value(fl_error *text, const fl_option *option, const definition *defined)
{
    range within = { option->name, option->min, option->max };
    for (int i = 0; i < FL_COUNT(defined->ranges); i++)
        if (defined->ranges[i].option && strcmp(defined->ranges[i].option, option->name) == 0)
            within = defined->ranges[i];
    const double value = random_value(within.least, within.most);
    int choices = 0;
    while (option->choices && option->choices[choices])
        choices++;
    if (option->choices)
        fl_error_append(text, "%s", option->choices[random_between(0, choices - 1)]);
    else
        fl_error_append(text, "%.10g", option->type == FL_TYPE_REAL ? value : round(value) + 0.0);
}

/* Drawn again until the options agree with each other, and give a picture of a size that is quick to check.
 */
static fl_error random_chain(const fl_filter *filter, const fl_format *format)
{
    fl_error text;
    if (definition_of(filter)->append_options) {
        fl_error_set(&text, "%s=", filter->name);
        definition_of(filter)->append_options(&text, format);
        return text;
    }
    for (int attempt = 0; attempt < 100; attempt++) {
        fl_error_set(&text, "%s", filter->name);
        for (const fl_option *option = filter->options; option->name; option++) {
            fl_error_append(&text, "%c%s=", option == filter->options ? '=' : ':', option->name);
            append_random_value(&text, option, definition_of(filter));
        }
        fl_chain chain = { 0 };
        fl_forecast after = { .format = *format };
        assert_ok(fl_chain_parse(&chain, text.text, &err));
        const bool suits =
            fl_chain_check(&chain, &err) == FL_OK && fl_chain_forecast(&chain, &after, &err) == FL_OK;
        fl_chain_free(&chain);
        if (suits &&
            after.format.width * after.format.height <= fl_max(format->width * format->height, 1 << 19))
            return text;
    }
    fail_with("%s takes no options: %s", filter->name, err.text);
}

static void assert_same_findings(const rig *got, const rig *expected, const char *chain)
{
    const fl_finding *a = got->findings, *b = expected->findings;
    bool same = got->finding_count == expected->finding_count &&
                (!got->finding_count || a->box_count == b->box_count);
    for (int i = 0; same && got->finding_count && i < 4 * a->box_count; i++)
        same = a->boxes[i / 4][i % 4] == b->boxes[i / 4][i % 4];
    if (!same)
        fail_with("%s on %s: the findings differ", chain, describe_format(&got->request.input).text);
}

static void run_case(const fl_filter *filter, const char *chain, const fl_format *format,
                     bool against_definition)
{
    if (!is_wanted(filter->name))
        return;
    guarded in = guarded_create(format);
    rig *tested = rig_create(backend, format, chain, NULL);
    rig *reference = backend == cpu ? NULL : rig_create(cpu, format, chain, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        fill_randomly(&in.picture);
        tested->time = (fl_frame_time){ .position = frame * 0.4, .number = frame };
        if (frame > 0)
            tested->scan = (fl_scan){ random_between(FL_PROGRESSIVE, FL_BOTTOM_FIRST),
                                      random_between(FL_WHOLE_FRAME, FL_SECOND_FIELD) };
        const fl_picture *out = rig_run(tested, &in);
        if (frame == 0 && against_definition)
            check_definition(definition_of(filter),
                             &(filter_case){ chain, &tested->trunk.links[0], &in.picture, out,
                                             tested->finding_count ? tested->findings : NULL });
        if (reference) {
            reference->time = tested->time;
            reference->scan = tested->scan;
            assert_same_pictures(out, rig_run(reference, &in), chain);
            assert_same_findings(tested, reference, chain);
        }
    }
    if (reference)
        rig_destroy(reference);
    rig_destroy(tested);
    guarded_free(&in);
}

static void each_filter_meets_its_definition(void **state)
{
    (void)state;
    for (const fl_filter *const *filter = fl_filters; *filter; filter++) {
        for (int i = 0; i < (few_cases ? CASES / 8 : CASES); i++) {
            const fl_format format = random_format(i % 2 ? 300 : 70, i % 2 ? 70 : 300);
            run_case(*filter, random_chain(*filter, &format).text, &format, true);
        }
    }
}

/* Large enough for the CPU to cut into bands, and for CUDA to have tiles with no edge. */
static void large_pictures_have_no_seams(void **state)
{
    (void)state;
    if (few_cases)
        skip();
    for (const fl_filter *const *filter = fl_filters; *filter; filter++) {
        for (int i = 0; i < (backend == cpu ? LARGE_CASES : 4 * LARGE_CASES); i++) {
            fl_format format = random_format(1, 1);
            format.width = random_between(400, backend == cpu ? 600 : 2100);
            format.height = random_between(400, backend == cpu ? 600 : 1100);
            run_case(*filter, random_chain(*filter, &format).text, &format, backend == cpu);
        }
    }
}

/* Those that random options seldom reach: each kernel with seams in it, and sums that wrap. */
static void chosen_cases_meet_their_definitions(void **state)
{
    static const struct {
        const char *filter, *options;
        int width, height, depth;
    } cases[] = {
        { "bilateral", "10:0.3", 140, 12, 8 },
        { "box", "1", 531, 203, 8 },
        { "box", "1:17", 531, 203, 8 },
        { "box", "1:9", 531, 203, 16 },
        { "box", "15", 4200, 20, 16 },
        { "mask", "points=0,0,1,0,1,1:style=blur:invert=0:size=32768:color=#000000", 4200, 40, 16 },
        { "median", "15", 140, 20, 8 },
        { "scale", "354:136:lanczos", 531, 203, 8 },
        { "scale", "1:1", FL_MAX_SIDE, 2, 8 },
        { "sharpen", "2:9", 140, 40, 16 },
        { "skin", "1:1:0:255", 531, 203, 8 },
        { "skin", "3:0.3:0:255:pixelate", 531, 203, 8 },
        { "skin", "4095:0.03:125:130:mask", 60, 40, 8 },
        { "tv", "0.1:20", 531, 203, 16 },
        { "wave", "30:0.7071:0:double:pluck:field", 531, 203, 16 },
        { "wave", "30:0.7071:0:single:drop:field", 531, 203, 16 },
    };
    (void)state;
    for (int i = 0; i < FL_COUNT(cases); i++) {
        const fl_format format = { cases[i].width,           cases[i].height,     FL_YUV,
                                   .depth = cases[i].depth,  .chroma_shift_x = 1, .chroma_shift_y = 1,
                                   .matrix = FL_MATRIX_BT709 };
        const fl_filter *filter;
        fl_error chain;
        assert_ok(fl_filter_find(cases[i].filter, &filter, &err));
        fl_error_set(&chain, "%s=%s", cases[i].filter, cases[i].options);
        run_case(filter, chain.text, &format, true);
    }
}

/* 255 times 17 million pixels is more than 32 bits hold. */
static void an_integral_that_wraps_gives_the_right_means(void **state)
{
    (void)state;
    if (few_cases || !is_wanted("box"))
        skip();
    const fl_format format = { 4200, 4100, FL_GRAY, .depth = 8 };
    guarded in = guarded_create(&format);
    for (int y = 0; y < format.height; y++)
        memset(fl_row(in.picture.planes[0], y), 255, format.width);
    rig *tested = rig_create(backend, &format, "box=255", NULL);
    assert_same_pictures(rig_run(tested, &in), &in.picture, "box=255");
    rig_destroy(tested);
    guarded_free(&in);
}

TEST_MAIN(cmocka_unit_test(each_filter_meets_its_definition), cmocka_unit_test(large_pictures_have_no_seams),
          cmocka_unit_test(chosen_cases_meet_their_definitions),
          cmocka_unit_test(an_integral_that_wraps_gives_the_right_means))
