/* Keeps one broker up to date, and connects again for ever. It sends in rounds, each once the one before is
 * confirmed, so a slow broker costs no memory. Private to this folder. Threads: one at a time. */
#pragma once

#include "service/mqtt_backlog.h"
#include "service/service.h"

typedef struct fl_mqtt_client fl_mqtt_client;

/* All three outlive it. NULL if memory ran out. */
fl_mqtt_client *fl_mqtt_client_create(const fl_mqtt_spec *spec, fl_service *service,
                                      fl_mqtt_backlog *backlog);
/* Takes NULL too. */
void fl_mqtt_client_destroy(fl_mqtt_client *client);

/* Works or waits for a moment. */
void fl_mqtt_client_tend(fl_mqtt_client *client);
/* Sends what is waiting, and then says "offline" or else withdraws every retained topic. If that takes too
 * long, the will says "offline". Only destroying follows. */
void fl_mqtt_client_leave(fl_mqtt_client *client, bool withdraws, double seconds);
