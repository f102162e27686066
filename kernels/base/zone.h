/* The time in a named zone, from the system's zone files (RFC 8536). libc knows only one zone for the whole
 * process, and changing that is not safe while threads run. Ownership: a loaded zone is freed with
 * fl_zone_free. Threads: any may read a zone, and several at once. */
#pragma once

#include <time.h>

#include "base/file.h"

typedef struct fl_zone fl_zone;

/* An IANA name such as Europe/Berlin, or UTC. An unknown one is FL_ERR_USAGE. */
FL_MUST_USE fl_status fl_zone_load(fl_zone **out, const char *name, fl_error *err);

/* For these three, NULL is the process's own zone. */
void fl_zone_free(fl_zone *zone);
bool fl_zone_equal(const fl_zone *a, const fl_zone *b);
/* Its tm_zone lasts as long as the zone. */
struct tm fl_zone_time(const fl_zone *zone, time_t seconds);
