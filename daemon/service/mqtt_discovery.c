#include "service/mqtt_discovery.h"

#include <stdlib.h>
#include <string.h>

#include "pipeline/json.h"
#include "service/mqtt_topics.h"

typedef struct {
    const char *leaf, *id, *name, *device_class;
    const char *value_template, *attributes_template; /* NULL where there is no need. */
    bool needs_picture;
} sensor;

static const sensor sensors[] = {
    { "state", "online", "Online", "connectivity", "{{ 'ON' if value == 'live' else 'OFF' }}" },
    { "motion", "motion", "Motion", "motion", .needs_picture = true },
    { "health", "health", "Health", "problem", "{{ 'OFF' if value == 'ok' else 'ON' }}",
      "{\"reason\": \"{{ value }}\"}", .needs_picture = true },
};

/* While a camera is away, "no motion" and "no problem" would be guesses. */
static json_t *availability_of(const sensor *s, const fl_mqtt_spec *spec, const char *pipeline)
{
    json_t *conditions = json_pack("[{ss}]", "topic", fl_status_topic(spec).text);
    if (s->needs_picture)
        fl_json_append(&conditions,
                       json_pack("{ss ss}", "topic", fl_pipeline_topic(spec, pipeline, "state").text,
                                 "value_template", "{{ 'online' if value == 'live' else 'offline' }}"));
    return conditions;
}

static json_t *describe(const sensor *s, const fl_mqtt_spec *spec, const char *pipeline)
{
    const fl_topic device = fl_device_id(spec, pipeline), topic = fl_pipeline_topic(spec, pipeline, s->leaf);
    // clang-format off
    json_t *described = json_pack("{ss ss++ ss ss so ss s{s[s] ss ss ss} s{ss ss}}",
        "name", s->name,
        "unique_id", device.text, "-", s->id,
        "device_class", s->device_class,
        "state_topic", topic.text,
        "availability", availability_of(s, spec, pipeline),
        "availability_mode", "all",
        "device", "identifiers", device.text, "name", pipeline, "manufacturer", "framelathe",
                  "sw_version", FL_VERSION,
        "origin", "name", "framelathe", "sw_version", FL_VERSION);
    // clang-format on
    fl_json_set_if_given(&described, "value_template", s->value_template);
    fl_json_set_if_given(&described, "json_attributes_topic", s->attributes_template ? topic.text : NULL);
    fl_json_set_if_given(&described, "json_attributes_template", s->attributes_template);
    return described;
}

void fl_mqtt_announce(json_t **wanted, const fl_mqtt_spec *spec, const char *pipeline, const char *leaf)
{
    for (const sensor *s = sensors; s < sensors + FL_COUNT(sensors); s++) {
        if (strcmp(s->leaf, leaf) != 0)
            continue;
        json_t *description = describe(s, spec, pipeline);
        char *text = fl_json_dump(description, JSON_COMPACT);
        fl_json_set(wanted, fl_discovery_topic(spec, pipeline, s->id).text, json_string(text));
        free(text);
        json_decref(description);
    }
}
