#include "service/mqtt_state.h"

#include <stdlib.h>

#include "pipeline/json.h"
#include "service/mqtt_discovery.h"
#include "service/mqtt_topics.h"

typedef struct {
    json_t *states;
    const json_t *moved, *held;
    const fl_mqtt_peers *peers;
} reading;

static void set_leaves(json_t **states, const char *name, const char *motion, const char *health,
                       fl_state state)
{
    json_t *leaves = json_object();
    fl_json_set_if_given(&leaves, "motion", motion);
    fl_json_set_if_given(&leaves, "health", health);
    fl_json_set(&leaves, "state", json_string(fl_state_names[state]));
    fl_json_set(states, name, leaves);
}

static void read_pipeline(void *context, const fl_pipeline_spec *spec, const fl_pipeline_status *status)
{
    reading *r = context;
    const char *motion = status->has_motion || json_object_get(r->moved, spec->name) ? "ON" : "OFF";
    set_leaves(&r->states, spec->name, status->detects_motion ? motion : NULL, status->health,
               status->input.state);
}

/* Cleared sensors would be forgotten by Home Assistant, and ones that are just left would stay live. */
static void stand_in(void *context, const fl_remote_pipeline *remote)
{
    reading *r = context;
    const fl_topic topic = fl_pipeline_topic(r->peers->spec, remote->name, "state");
    if (json_object_get(r->held, topic.text) && !fl_mqtt_peers_claim(r->peers, topic.text))
        set_leaves(&r->states, remote->name, remote->detects_motion ? "OFF" : NULL,
                   remote->detects_health ? "ok" : NULL, FL_OFFLINE);
}

json_t *fl_mqtt_read_states(fl_service *service, const json_t *moved, const json_t *held,
                            const fl_mqtt_peers *peers)
{
    reading r = { json_object(), moved, held, peers };
    fl_service_visit_all(service, read_pipeline, peers ? stand_in : NULL, &r);
    return r.states;
}

static void add_pipeline(json_t **wanted, const fl_mqtt_spec *spec, const char *name, json_t *leaves)
{
    for (void *item = json_object_iter(leaves); item; item = json_object_iter_next(leaves, item))
        fl_json_set(wanted, fl_pipeline_topic(spec, name, json_object_iter_key(item)).text,
                    json_incref(json_object_iter_value(item)));
}

static void announce_pipeline(json_t **wanted, const fl_mqtt_spec *spec, const char *name, json_t *leaves)
{
    for (void *item = json_object_iter(leaves); item; item = json_object_iter_next(leaves, item))
        fl_mqtt_announce(wanted, spec, name, json_object_iter_key(item));
}

static json_t *list_topics(json_t *wanted)
{
    json_t *topics = json_array();
    for (void *item = json_object_iter(wanted); item; item = json_object_iter_next(wanted, item))
        fl_json_append(&topics, json_string(json_object_iter_key(item)));
    char *text = fl_json_dump(topics, JSON_COMPACT);
    json_t *list = json_string(text);
    free(text);
    json_decref(topics);
    return list;
}

json_t *fl_mqtt_wanted(const fl_mqtt_spec *spec, json_t *states, bool is_online)
{
    json_t *wanted = json_object();
    for (void *item = json_object_iter(states); item; item = json_object_iter_next(states, item)) {
        /* Topics are cleared in this order too, so no sensor is left to read an empty state. */
        if (spec->discovery)
            announce_pipeline(&wanted, spec, json_object_iter_key(item), json_object_iter_value(item));
        add_pipeline(&wanted, spec, json_object_iter_key(item), json_object_iter_value(item));
    }
    fl_json_set(&wanted, fl_index_topic(spec).text, list_topics(wanted));
    /* Last, so that an earlier run's states never pass for today's. */
    fl_json_set(&wanted, fl_status_topic(spec).text,
                json_string(is_online ? FL_MQTT_ONLINE : FL_MQTT_OFFLINE));
    return wanted;
}
