/* A pipeline as Home Assistant's MQTT discovery wants it: a device with binary sensors. Private to this
 * folder. Threads: any. */
#pragma once

#include <jansson.h>

#include "config/spec.h"

/* Adds to `wanted`, texts by topic, the sensor that reads that leaf: "state", "motion" or "health". As in
 * fl_json_set, it becomes NULL if memory runs out. */
void fl_mqtt_announce(json_t **wanted, const fl_mqtt_spec *spec, const char *pipeline, const char *leaf);
