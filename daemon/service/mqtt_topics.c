#include "service/mqtt_topics.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* `mark` is not among `kept`, so different texts stay different. */
static fl_topic escaped(const char *text, const char *kept, char mark)
{
    fl_topic result = { "" };
    for (; *text; text++) {
        if (isalnum((unsigned char)*text) || strchr(kept, *text))
            fl_error_append(&result, "%c", *text);
        else
            fl_error_append(&result, "%c%02X", mark, (unsigned char)*text);
    }
    return result;
}

/* Home Assistant takes only letters, digits, _ and -. The dash is left for joining. */
static fl_topic as_id(const char *text)
{
    return escaped(text, "", '_');
}

static fl_topic joined(const char *start, const char *leaf)
{
    fl_topic topic;
    fl_error_set(&topic, "%s/%s", start, leaf);
    return topic;
}

int fl_own_member(const fl_mqtt_spec *spec)
{
    return spec->shard.count > 0 ? spec->shard.index + 1 : 0;
}

/* No pipeline's leaf is a number, so one may still be named like these leaves. */
fl_topic fl_member_topic(const fl_mqtt_spec *spec, const char *leaf, int member)
{
    fl_topic topic = joined(spec->prefix, leaf);
    if (member > 0)
        fl_error_append(&topic, "/%d", member - 1);
    return topic;
}

int fl_topic_member(const fl_mqtt_spec *spec, const char *leaf, const char *topic)
{
    const char *last = fl_path_name(topic);
    const long shard = isdigit((unsigned char)*last) ? strtol(last, NULL, 10) : -1;
    const bool is_member =
        shard < FL_MAX_SHARDS && strcmp(fl_member_topic(spec, leaf, (int)shard + 1).text, topic) == 0;
    return is_member ? (int)shard + 1 : FL_UNSET;
}

fl_topic fl_members_filter(const fl_mqtt_spec *spec, const char *leaf)
{
    return joined(joined(spec->prefix, leaf).text, "#");
}

fl_topic fl_status_topic(const fl_mqtt_spec *spec)
{
    return fl_member_topic(spec, FL_MQTT_STATUS, fl_own_member(spec));
}

fl_topic fl_index_topic(const fl_mqtt_spec *spec)
{
    return fl_member_topic(spec, FL_MQTT_INDEX, fl_own_member(spec));
}

/* The name is spelled as in URLs. */
fl_topic fl_pipeline_topic(const fl_mqtt_spec *spec, const char *pipeline, const char *leaf)
{
    return joined(joined(spec->prefix, escaped(pipeline, "-._~", '%').text).text, leaf);
}

fl_topic fl_birth_topic(const fl_mqtt_spec *spec)
{
    return joined(spec->discovery_prefix, "status");
}

static fl_topic discovery_node(const fl_mqtt_spec *spec)
{
    fl_topic node;
    fl_error_set(&node, "/binary_sensor/%s/", as_id(spec->prefix).text);
    return node;
}

fl_topic fl_discovery_topic(const fl_mqtt_spec *spec, const char *pipeline, const char *sensor)
{
    fl_topic topic;
    fl_error_set(&topic, "%s%s%s-%s/config", spec->discovery_prefix, discovery_node(spec).text,
                 as_id(pipeline).text, sensor);
    return topic;
}

fl_topic fl_device_id(const fl_mqtt_spec *spec, const char *pipeline)
{
    fl_topic id;
    fl_error_set(&id, "%s-%s", as_id(spec->prefix).text, as_id(pipeline).text);
    return id;
}

/* Whatever its discovery_prefix was. */
static bool is_ours(const fl_mqtt_spec *spec, const char *topic)
{
    const fl_topic start = joined(spec->prefix, "");
    const bool is_plain = strcmp(escaped(topic, "-._~%/", '!').text, topic) == 0;
    return is_plain &&
           (strncmp(topic, start.text, strlen(start.text)) == 0 || strstr(topic, discovery_node(spec).text));
}

json_t *fl_read_index(const fl_mqtt_spec *spec, const char *text)
{
    json_t *list = json_loads(text, 0, NULL), *topics = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *topic = json_string_value(json_array_get(list, i));
        if (topic && is_ours(spec, topic))
            json_object_set_new(topics, topic, json_null());
    }
    json_decref(list);
    return topics;
}
