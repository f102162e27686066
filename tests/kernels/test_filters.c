/* Every registered filter, on random formats, sizes and options: against its definition, and CUDA against the
 * CPU. */
#include "kernels/definitions/definitions.h"

#include <math.h>
#include <string.h>

#include "chain/registry.h"

enum { CASES = 120, LARGE_CASES = 6, FRAMES = 3 };

static const definition *const definitions[] = { &gaussian_definition, &gray_definition };

double option_value(const filter_case *c, const char *name)
{
    const fl_option *option = fl_option_find(c->link->filter->options, name);
    if (!option)
        fail_with("%s has no option %s", c->link->filter->name, name);
    const void *field = (const char *)c->link->params + option->offset;
    return option->type == FL_TYPE_INT || option->type == FL_TYPE_CHOICE ? *(const int *)field
                                                                         : *(const double *)field;
}

void assert_sample_near(const filter_case *c, int plane, int x, int y, double expected, double tolerance)
{
    const int got = sample_at(c->out, plane, x, y);
    if (!(fabs(got - expected) <= tolerance))
        fail_with("%s on %s: plane %d at %d,%d is %d, not %.3f", c->chain,
                  describe_format(&c->in->format).text, plane, x, y, got, expected);
}

static const definition *definition_of(const fl_filter *filter)
{
    for (int i = 0; i < FL_COUNT(definitions); i++)
        if (strcmp(definitions[i]->filter, filter->name) == 0)
            return definitions[i];
    fail_with("%s has no definition in tests/kernels/definitions", filter->name);
}

/* The limits are favoured, and then small values, where kernels have their special cases. */
static double random_value(double least, double most)
{
    const int kind = random_between(0, 9);
    return kind == 0   ? least
           : kind == 1 ? most
                       : least + (most - least) * pow(random_share(), kind < 5 ? 1 : 6);
}

static fl_error random_chain(const fl_filter *filter, const definition *defined)
{
    fl_error text;
    fl_error_set(&text, "%s", filter->name);
    for (const fl_option *option = filter->options; option->name; option++) {
        fl_error_append(&text, "%c%s=", option == filter->options ? '=' : ':', option->name);
        const double value = random_value(option->min, defined->most ? defined->most(option) : option->max);
        int choices = 0;
        while (option->choices && option->choices[choices])
            choices++;
        if (option->choices)
            fl_error_append(&text, "%s", option->choices[random_between(0, choices - 1)]);
        else
            fl_error_append(&text, "%.10g", option->type == FL_TYPE_REAL ? value : round(value));
    }
    return text;
}

static void run_case(const fl_filter *filter, const fl_format *format, bool against_definition)
{
    const definition *defined = definition_of(filter);
    const fl_error chain = random_chain(filter, defined);
    guarded in = guarded_create(format);
    rig *tested = rig_create(backend, format, chain.text, NULL);
    rig *reference = backend == cpu ? NULL : rig_create(cpu, format, chain.text, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        fill_randomly(&in.picture);
        const fl_picture *out = rig_run(tested, &in);
        if (frame == 0 && against_definition)
            defined->check(&(filter_case){ chain.text, &tested->trunk.links[0], &in.picture, out });
        if (reference)
            assert_same_pictures(out, rig_run(reference, &in), chain.text);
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
            run_case(*filter, &format, true);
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
            run_case(*filter, &format, backend == cpu);
        }
    }
}

TEST_MAIN(cmocka_unit_test(each_filter_meets_its_definition), cmocka_unit_test(large_pictures_have_no_seams))
