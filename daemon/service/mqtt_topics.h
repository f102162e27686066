/* The names of this daemon's topics. No two pipelines share one. Private to this folder. Threads: any. */
#pragma once

#include "config/spec.h"

#define FL_MQTT_ONLINE "online"
#define FL_MQTT_OFFLINE "offline"

/* Prefixes and names have at most 64 bytes, so the longest fits. */
typedef fl_error fl_topic;

/* Whether the daemon is online. */
fl_topic fl_status_topic(const fl_mqtt_spec *spec);
/* The list of its retained topics, by which a later run finds those that are left over. */
fl_topic fl_index_topic(const fl_mqtt_spec *spec);
fl_topic fl_pipeline_topic(const fl_mqtt_spec *spec, const char *pipeline, const char *leaf);

/* Home Assistant says there that it has started. */
fl_topic fl_birth_topic(const fl_mqtt_spec *spec);
fl_topic fl_discovery_topic(const fl_mqtt_spec *spec, const char *pipeline, const char *sensor);
/* Unique among all daemons that have different prefixes. */
fl_topic fl_device_id(const fl_mqtt_spec *spec, const char *pipeline);

/* Whether a daemon with this prefix could have made it, whatever its discovery_prefix was. */
bool fl_topic_is_ours(const fl_mqtt_spec *spec, const char *topic);
