/* What a broker retains for us, and the messages that make that what is wanted. Both are JSON objects of
 * texts by topic; in `held`, null stands for a text that is not known. Private to this folder. Threads: one.
 */
#pragma once

#include <jansson.h>

#include "service/mqtt_link.h"

/* An update clears what is not wanted, and then publishes what differs, in the order of `wanted`. */
void fl_mqtt_retained_clear(json_t *held, const json_t *wanted, fl_mqtt_link *link);
void fl_mqtt_retained_publish(json_t *held, json_t *wanted, fl_mqtt_link *link);
/* The broker has confirmed the last update. */
void fl_mqtt_retained_confirm(json_t *held);
/* The next update publishes or clears that topic, or every one that is held. */
void fl_mqtt_retained_doubt(json_t *held, const char *topic);
void fl_mqtt_retained_doubt_all(json_t *held);
/* The same for those keys of `topics` that are not held yet. Takes NULL too. */
void fl_mqtt_retained_adopt(json_t *held, json_t *topics);
