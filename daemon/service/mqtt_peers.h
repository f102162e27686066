/* The other shards of a prefix, known only by their retained status and list of topics. A pipeline has the
 * same topics on whichever shard it runs, so they change hands:
 * - A shard that loses a pipeline keeps its topics, as "offline", until one that is online lists them.
 * - Whenever a peer stops or changes its list, it may have had the last word on a topic of ours, which is
 *   then published again.
 * - The first shard takes over what shards that no longer exist have left.
 * `held` is as in mqtt_retained.h. Private to this folder. Threads: one. */
#pragma once

#include <jansson.h>

#include "service/mqtt_link.h"
#include "service/mqtt_topics.h"

typedef struct {
    bool is_online, has_status;
    json_t *topics; /* Its keys; NULL without a list. */
} fl_mqtt_peer;

typedef struct {
    const fl_mqtt_spec *spec; /* It outlives this. The rest starts as zero. */
    fl_mqtt_peer members[FL_MQTT_MEMBERS];
} fl_mqtt_peers;

/* For a new connection, and at the end. */
void fl_mqtt_peers_forget(fl_mqtt_peers *peers);
/* False if the message is no peer's status or list. */
bool fl_mqtt_peers_hear(fl_mqtt_peers *peers, fl_mqtt_message message, json_t *held);
/* Whether one that is online lists the topic. */
bool fl_mqtt_peers_claim(const fl_mqtt_peers *peers, const char *topic);
/* Adds to `held` what is left of former shards, if that falls to this daemon. */
void fl_mqtt_peers_inherit(fl_mqtt_peers *peers, json_t *held);
/* Takes out of `held` what they claim and is not wanted here, so that it is not cleared. */
void fl_mqtt_peers_hand_over(const fl_mqtt_peers *peers, json_t *held, const json_t *wanted);
