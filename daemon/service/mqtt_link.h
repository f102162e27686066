/* One connection to an MQTT broker, from the lookup of its name to its loss: the only code that includes
 * libmosquitto. No call waits for more than a moment. Private to this folder. Threads: one. */
#pragma once

#include "config/spec.h"

typedef struct fl_mqtt_link fl_mqtt_link;

typedef struct {
    const char *topic, *text;
    bool is_retained;
} fl_mqtt_message;

typedef struct {
    const fl_mqtt_spec *spec; /* It outlives the link. */
    fl_mqtt_message will;
    void (*hear)(void *context, fl_mqtt_message message); /* From within fl_mqtt_link_tend. */
    void *context;
} fl_mqtt_link_params;

/* Begins to connect. */
FL_MUST_USE fl_status fl_mqtt_link_open(fl_mqtt_link **out, const fl_mqtt_link_params *p, fl_error *err);
/* Takes NULL too. The broker publishes the will, unless that was cancelled. */
void fl_mqtt_link_close(fl_mqtt_link *link);
/* Reads and writes for a moment. After a failure, only closing is left. */
FL_MUST_USE fl_status fl_mqtt_link_tend(fl_mqtt_link *link, fl_error *err);
/* Logged in, and with every message confirmed. libmosquitto queues without limit, so wait for this before
 * each batch of the calls below. Their failures show in the next fl_mqtt_link_tend. */
bool fl_mqtt_link_is_idle(const fl_mqtt_link *link);

void fl_mqtt_link_publish(fl_mqtt_link *link, fl_mqtt_message message);
void fl_mqtt_link_subscribe(fl_mqtt_link *link, const char *topic);
/* Only closing follows. */
void fl_mqtt_link_cancel_will(fl_mqtt_link *link);
