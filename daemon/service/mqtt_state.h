/* What the broker should retain. The caller owns the results, which are NULL if memory ran out: a part would
 * have the rest cleared. Private to this folder. Threads: any. */
#pragma once

#include "service/mqtt_peers.h"
#include "service/service.h"

/* {pipeline: {leaf: text}}. Those among the keys of `moved` show a motion, even if it is over by now.
 * Another shard's pipeline is there as offline, if its state is held and no peer claims that; but not while
 * `peers` is NULL. */
json_t *fl_mqtt_read_states(fl_service *service, const json_t *moved, const json_t *held,
                            const fl_mqtt_peers *peers);
/* {topic: text}, in the order in which to publish them. */
json_t *fl_mqtt_wanted(const fl_mqtt_spec *spec, json_t *states, bool is_online);
