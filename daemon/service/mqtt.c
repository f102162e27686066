#include "service/mqtt.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "service/mqtt_client.h"

static const double IDLE_SECONDS = 0.05;
static const double STOP_SECONDS = 2.6, MOST_LEAVE_SECONDS = 1, LEAST_LEAVE_SECONDS = 0.25;

struct fl_mqtt {
    fl_service *service;
    fl_thread thread;
    atomic_int stop;
    double leave_seconds;          /* Set before `stop`. */
    _Atomic(fl_mqtt_spec *) offer; /* The newest, until the thread takes it. */
    /* The rest is the thread's. Events that wait go on from one broker to the next. */
    fl_mqtt_backlog backlog;
    fl_mqtt_spec *spec;
    fl_mqtt_client *client;
};

static void discard(fl_mqtt_spec *spec)
{
    if (spec)
        fl_mqtt_spec_free(spec);
    free(spec);
}

static void change_to(fl_mqtt *m, fl_mqtt_spec *spec)
{
    /* Home Assistant forgets sensors that are withdrawn, which a new password is no reason for. */
    if (m->client)
        fl_mqtt_client_leave(m->client, !spec->url || strcmp(spec->prefix, m->spec->prefix) != 0,
                             MOST_LEAVE_SECONDS);
    fl_mqtt_client_destroy(m->client);
    discard(m->spec);
    m->spec = spec;
    m->client = spec->url && !m->stop ? fl_mqtt_client_create(spec, m->service, &m->backlog) : NULL;
    if (spec->url && !m->stop && !m->client)
        fl_log(FL_LOG_ERROR, NULL, "out of memory, so there is no MQTT until the next reload");
}

static void take_offer(fl_mqtt *m)
{
    fl_mqtt_spec *offer = atomic_exchange(&m->offer, NULL);
    if (offer && !(m->client && fl_mqtt_specs_equal(offer, m->spec)))
        change_to(m, offer);
    else
        discard(offer);
}

static void *run(void *argument)
{
    fl_mqtt *m = argument;
    while (!m->stop) {
        take_offer(m);
        if (m->client) {
            fl_mqtt_client_tend(m->client);
        } else {
            fl_mqtt_backlog_skip(&m->backlog);
            fl_sleep_until(fl_now() + IDLE_SECONDS, &m->stop);
        }
    }
    if (m->client)
        fl_mqtt_client_leave(m->client, false, m->leave_seconds);
    return NULL;
}

/* Takes the spec over. */
static fl_status start(fl_mqtt **out, fl_mqtt_spec *spec, fl_service *service, fl_error *err)
{
    fl_mqtt *m = calloc(1, sizeof *m);
    if (!m) {
        discard(spec);
        return fl_fail_memory(err);
    }
    m->service = service;
    fl_status status = fl_mqtt_backlog_init(&m->backlog, fl_service_bulletin(service), err);
    /* Here, so that a job which is over before the thread runs is still told of. */
    change_to(m, spec);
    if (status == FL_OK)
        status = fl_thread_start(&m->thread, "fl-mqtt", run, m, err);
    if (status == FL_OK)
        *out = m;
    else
        fl_mqtt_stop(m, 0);
    return status;
}

fl_status fl_mqtt_apply(fl_mqtt **mqtt, fl_mqtt_spec *spec, fl_service *service, fl_error *err)
{
    if (!*mqtt && !spec->url)
        return FL_OK;
    fl_mqtt_spec *taken = malloc(sizeof *taken);
    if (!taken)
        return fl_fail_memory(err);
    *taken = *spec;
    *spec = (fl_mqtt_spec){ 0 };
    if (!*mqtt)
        return start(mqtt, taken, service, err);
    discard(atomic_exchange(&(*mqtt)->offer, taken));
    return FL_OK;
}

void fl_mqtt_stop(fl_mqtt *m, double spent_seconds)
{
    if (!m)
        return;
    m->leave_seconds = fmax(fmin(STOP_SECONDS - spent_seconds, MOST_LEAVE_SECONDS), LEAST_LEAVE_SECONDS);
    m->stop = true;
    fl_thread_join(&m->thread);
    fl_mqtt_client_destroy(m->client);
    fl_mqtt_backlog_free(&m->backlog);
    discard(m->offer);
    discard(m->spec);
    free(m);
}
