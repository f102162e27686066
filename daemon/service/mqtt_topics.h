/* The names of this daemon's topics. No two pipelines share one. Private to this folder. Threads: any. */
#pragma once

#include <jansson.h>

#include "config/spec.h"

#define FL_MQTT_ONLINE "online"
#define FL_MQTT_OFFLINE "offline"

/* Prefixes and names have at most 64 bytes, so the longest fits. */
typedef fl_error fl_topic;

/* Each daemon of a prefix has these two to itself: whether it is online, and the list of its retained topics,
 * by which a later run finds those that are left over. */
#define FL_MQTT_STATUS "status"
#define FL_MQTT_INDEX "topics"

/* Member 0 of a prefix is a daemon without --shard, and member I + 1 is shard I. */
enum { FL_MQTT_MEMBERS = FL_MAX_SHARDS + 1 };

int fl_own_member(const fl_mqtt_spec *spec);
fl_topic fl_member_topic(const fl_mqtt_spec *spec, const char *leaf, int member);
/* The reverse; FL_UNSET for any other topic. */
int fl_topic_member(const fl_mqtt_spec *spec, const char *leaf, const char *topic);
/* Subscribes to that leaf of all members. */
fl_topic fl_members_filter(const fl_mqtt_spec *spec, const char *leaf);
/* This daemon's. */
fl_topic fl_status_topic(const fl_mqtt_spec *spec);
fl_topic fl_index_topic(const fl_mqtt_spec *spec);

fl_topic fl_pipeline_topic(const fl_mqtt_spec *spec, const char *pipeline, const char *leaf);

/* Home Assistant says there that it has started. */
fl_topic fl_birth_topic(const fl_mqtt_spec *spec);
fl_topic fl_discovery_topic(const fl_mqtt_spec *spec, const char *pipeline, const char *sensor);
/* Unique among all daemons that have different prefixes. */
fl_topic fl_device_id(const fl_mqtt_spec *spec, const char *pipeline);

/* Those of a list's topics that a daemon with this prefix could have made, as the keys of an object that the
 * caller owns. NULL if memory ran out. */
json_t *fl_read_index(const fl_mqtt_spec *spec, const char *text);
