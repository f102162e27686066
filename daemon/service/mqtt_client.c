#include "service/mqtt_client.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "pipeline/json.h"
#include "pipeline/waiting.h"
#include "service/mqtt_peers.h"
#include "service/mqtt_retained.h"
#include "service/mqtt_state.h"
#include "service/mqtt_topics.h"

enum { EVENTS_IN_A_ROUND = 64, NAP_MS = 50 };
static const double LOOK_SECONDS = 0.25; /* For the changes that come with no event. */

typedef enum { ONLINE, OFFLINE, WITHDRAWN } presence;

struct fl_mqtt_client {
    const fl_mqtt_spec *spec;
    fl_service *service;
    fl_mqtt_backlog *backlog;
    fl_monitor *monitor; /* Logs a lasting fault once. */
    fl_mqtt_link *link;
    fl_retry retry;
    double attempt_due, look_due;
    int logins;
    bool has_begun;   /* On this link. */
    bool knows_peers; /* What they retain has come by the time that a link's first round is confirmed. */
    bool is_unconfirmed, shares_prefix;
    presence presence;
    json_t *held;
    json_t *states; /* Those that `held` was made from; NULL if it needs an update anyway. */
    fl_mqtt_peers peers;
};

fl_mqtt_client *fl_mqtt_client_create(const fl_mqtt_spec *spec, fl_service *service, fl_mqtt_backlog *backlog)
{
    fl_mqtt_client *c = malloc(sizeof *c);
    if (!c)
        return NULL;
    *c = (fl_mqtt_client){
        spec, service, backlog, fl_monitor_create(NULL), .held = json_object(), .peers.spec = spec
    };
    if (c->monitor && c->held)
        return c;
    fl_mqtt_client_destroy(c);
    return NULL;
}

void fl_mqtt_client_destroy(fl_mqtt_client *c)
{
    if (!c)
        return;
    fl_mqtt_link_close(c->link);
    fl_monitor_destroy(c->monitor);
    fl_mqtt_peers_forget(&c->peers);
    json_decref(c->held);
    json_decref(c->states);
    free(c);
}

static void need_update(fl_mqtt_client *c)
{
    json_decref(c->states);
    c->states = NULL;
}

/* The config may have lost pipelines while no daemon ran. */
static void doubt_leftovers(fl_mqtt_client *c, const char *index)
{
    json_t *topics = fl_read_index(c->spec, index);
    fl_mqtt_retained_adopt(c->held, topics);
    json_decref(topics);
    need_update(c);
}

/* What was retained before this client said anything. The status comes first. */
static void hear_of_earlier_run(fl_mqtt_client *c, fl_mqtt_message message)
{
    if (strcmp(message.topic, fl_status_topic(c->spec).text) == 0 &&
        strcmp(message.text, FL_MQTT_ONLINE) == 0) {
        c->shares_prefix = true;
        fl_log(
            FL_LOG_WARNING, NULL,
            "'%s' says online already; if that is another daemon, give each its own mqtt.prefix or --shard",
            message.topic);
    } else if (strcmp(message.topic, fl_index_topic(c->spec).text) == 0 && !c->shares_prefix) {
        doubt_leftovers(c, message.text);
    }
}

static void hear(void *client, fl_mqtt_message message)
{
    fl_mqtt_client *c = client;
    if (fl_mqtt_peers_hear(&c->peers, message, c->held)) {
        need_update(c);
        return;
    }
    if (message.is_retained) {
        if (c->logins == 1)
            hear_of_earlier_run(c, message);
        return;
    }
    const bool is_birth =
        strcmp(message.topic, fl_birth_topic(c->spec).text) == 0 && strcmp(message.text, FL_MQTT_ONLINE) == 0;
    /* After a power cut, the broker may notice the last run's death when this one is up. Or a shard with
     * an older count has taken this one for gone. */
    const bool is_wrong_status = strcmp(message.topic, fl_status_topic(c->spec).text) == 0 &&
                                 strcmp(message.text, FL_MQTT_ONLINE) != 0;
    if (c->presence == ONLINE && (is_birth || is_wrong_status)) {
        fl_mqtt_retained_doubt_all(c->held);
        need_update(c);
    }
}

static void begin(fl_mqtt_client *c)
{
    c->has_begun = true;
    c->logins++;
    c->knows_peers = false;
    fl_mqtt_peers_forget(&c->peers);
    fl_mqtt_link_subscribe(c->link, fl_members_filter(c->spec, FL_MQTT_STATUS).text);
    fl_mqtt_link_subscribe(c->link, fl_members_filter(c->spec, FL_MQTT_INDEX).text);
    if (c->spec->discovery)
        fl_mqtt_link_subscribe(c->link, fl_birth_topic(c->spec).text);
    fl_mqtt_retained_doubt_all(c->held);
    need_update(c);
    c->backlog->sent = 0;
    /* A motion during an outage is history, and must not switch a light on now. */
    json_object_clear(c->backlog->moved);
}

/* Only this counts as success, since a broker may take the login and hang up at the first message. */
static void confirm(fl_mqtt_client *c)
{
    if (!c->knows_peers)
        need_update(c);
    c->knows_peers = true;
    fl_mqtt_retained_confirm(c->held);
    fl_mqtt_backlog_confirm(c->backlog);
    fl_retry_succeed(&c->retry);
    fl_error news;
    fl_error_set(&news, "connected to the broker '%s'", c->spec->url);
    fl_monitor_set_state(c->monitor, FL_THE_INPUT, FL_LIVE, news.text);
    if (c->backlog->lost > 0)
        fl_log(FL_LOG_WARNING, NULL, "%lld events have missed the broker, since only %d can wait for it",
               (long long)c->backlog->lost, FL_KEPT_EVENTS);
    c->backlog->lost = 0;
}

/* False if memory ran out. */
static bool update_retained(fl_mqtt_client *c, json_t *states)
{
    json_t *wanted =
        c->presence == WITHDRAWN ? json_object() : fl_mqtt_wanted(c->spec, states, c->presence == ONLINE);
    if (!wanted)
        return false;
    if (c->knows_peers) {
        fl_mqtt_peers_hand_over(&c->peers, c->held, wanted);
        fl_mqtt_retained_clear(c->held, wanted, c->link);
    }
    fl_mqtt_retained_publish(c->held, wanted, c->link);
    json_decref(wanted);
    return true;
}

static void send_states(fl_mqtt_client *c)
{
    if (c->knows_peers && !c->states)
        fl_mqtt_peers_inherit(&c->peers, c->held);
    json_t *states =
        fl_mqtt_read_states(c->service, c->backlog->moved, c->held, c->knows_peers ? &c->peers : NULL);
    json_object_clear(c->backlog->moved);
    const bool is_sent = states && (json_equal(states, c->states) || update_retained(c, states));
    json_decref(c->states);
    c->states = states;
    if (!is_sent)
        need_update(c);
    c->look_due = fl_now() + LOOK_SECONDS;
}

static void send_events(fl_mqtt_client *c)
{
    fl_mqtt_backlog *b = c->backlog;
    for (; b->sent < json_array_size(b->events) && b->sent < EVENTS_IN_A_ROUND; b->sent++) {
        const json_t *event = json_array_get(b->events, b->sent);
        fl_topic topic =
            fl_pipeline_topic(c->spec, json_string_value(json_object_get(event, "pipeline")), "event/");
        fl_error_append(&topic, "%s", json_string_value(json_object_get(event, "type")));
        char *text = fl_json_dump(event, JSON_REAL_PRECISION(9));
        if (text)
            fl_mqtt_link_publish(c->link, (fl_mqtt_message){ topic.text, text });
        free(text);
    }
}

static void send_round(fl_mqtt_client *c)
{
    if (!c->has_begun)
        begin(c);
    else if (c->is_unconfirmed)
        confirm(c);
    if (!c->states || fl_now() >= c->look_due || json_array_size(c->backlog->events) > 0)
        send_states(c);
    if (c->presence == ONLINE)
        send_events(c);
    c->is_unconfirmed = !fl_mqtt_link_is_idle(c->link);
}

static fl_status tend_link(fl_mqtt_client *c, fl_error *err)
{
    if (!c->link) {
        const fl_topic status = fl_status_topic(c->spec);
        const fl_mqtt_link_params params = { c->spec, { status.text, FL_MQTT_OFFLINE, true }, hear, c };
        c->has_begun = false;
        fl_retry_attempt(&c->retry);
        FL_TRY(fl_mqtt_link_open(&c->link, &params, err));
    }
    return fl_mqtt_link_tend(c->link, err);
}

void fl_mqtt_client_tend(fl_mqtt_client *c)
{
    fl_error err;
    if (!c->link && fl_now() < c->attempt_due) {
        poll(NULL, 0, NAP_MS);
    } else if (tend_link(c, &err) != FL_OK) {
        fl_monitor_set_state(c->monitor, FL_THE_INPUT, FL_OFFLINE, err.text);
        fl_mqtt_link_close(c->link);
        c->link = NULL;
        c->attempt_due = fl_retry_fail(&c->retry);
    }
    fl_mqtt_backlog_collect(c->backlog);
    if (c->link && fl_mqtt_link_is_idle(c->link))
        send_round(c);
}

/* Until a round has nothing to send. */
static bool flush(fl_mqtt_client *c, double deadline)
{
    need_update(c);
    fl_mqtt_backlog_collect(c->backlog);
    if (c->link && fl_mqtt_link_is_idle(c->link))
        send_round(c);
    while (!c->link || !fl_mqtt_link_is_idle(c->link)) {
        c->look_due = c->attempt_due = 0;
        fl_mqtt_client_tend(c);
        if (!c->link || fl_now() > deadline)
            return false;
    }
    return true;
}

void fl_mqtt_client_leave(fl_mqtt_client *c, bool withdraws, double seconds)
{
    const double deadline = fl_now() + seconds;
    if (!flush(c, deadline))
        return;
    c->presence = withdraws ? WITHDRAWN : OFFLINE;
    if (flush(c, deadline))
        fl_mqtt_link_cancel_will(c->link);
}
