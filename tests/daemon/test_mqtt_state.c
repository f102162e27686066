/* The daemon clears each retained topic that it no longer wants. So where memory runs out, the wanted topics
 * must come whole or not at all. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#include "service/mqtt_state.h"

static long allocations_until_failure;

static void *allocate(size_t bytes)
{
    return --allocations_until_failure == 0 ? NULL : malloc(bytes);
}

static fl_service *service_with_detectors(void)
{
    fl_config config = { .pipelines = malloc(sizeof(fl_pipeline_spec)), .pipeline_count = 1 };
    assert_non_null(config.pipelines);
    fl_pipeline_spec_init(config.pipelines);
    config.pipelines->name = strdup("door");
    config.pipelines->input.url = strdup("demo:");
    assert_ok(fl_chain_parse(&config.pipelines->filters, "motion,health", &err));
    fl_service *service;
    assert_ok(fl_service_create(&service, &err));
    assert_ok(fl_service_apply(service, &config, &err));
    fl_config_free(&config);
    return service;
}

static json_t *wanted_by(fl_service *service)
{
    const fl_mqtt_spec spec = { .prefix = "site", .discovery_prefix = "home", .discovery = true };
    json_t *states = fl_mqtt_read_states(service, NULL, NULL, NULL);
    json_t *wanted = states ? fl_mqtt_wanted(&spec, states, true) : NULL;
    json_decref(states);
    return wanted;
}

static void no_failed_allocation_loses_a_topic_or_part_of_one(void **state)
{
    (void)state;
    json_set_alloc_funcs(allocate, free);
    fl_service *service = service_with_detectors();
    allocations_until_failure = 0;
    json_t *whole = wanted_by(service);
    const long allocations = -allocations_until_failure;
    assert_string_equal(json_string_value(json_object_get(whole, "site/door/motion")), "OFF");
    assert_true(allocations > 100);

    for (long nth = 1; nth <= allocations; nth++) {
        allocations_until_failure = nth;
        json_t *wanted = wanted_by(service);
        assert_true(!wanted || json_equal(wanted, whole));
        json_decref(wanted);
    }
    json_decref(whole);
    fl_service_stop(service, true);
    fl_service_destroy(service);
}

TEST_MAIN(cmocka_unit_test(no_failed_allocation_loses_a_topic_or_part_of_one))
