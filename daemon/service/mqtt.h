/* Tells an MQTT broker the pipelines' states and events. A thread of its own reads them from the service, so
 * no pipeline ever waits for the broker. Threads: the one that drives the service. */
#pragma once

#include "service/service.h"

typedef struct fl_mqtt fl_mqtt;

/* After each fl_service_apply, and without waiting. Takes the spec over; one that has not changed keeps its
 * connection. *mqtt stays NULL until a spec names a broker. The service outlives it. */
FL_MUST_USE fl_status fl_mqtt_apply(fl_mqtt **mqtt, fl_mqtt_spec *spec, fl_service *service, fl_error *err);
/* After fl_service_stop, which took `spent_seconds` of the three that a stop may take. The last events and
 * "offline" get up to a second of the rest. Takes NULL too. */
void fl_mqtt_stop(fl_mqtt *mqtt, double spent_seconds);
