/* The daemon's HTTP socket. No route changes anything.
 * Ownership: the server copies its spec, and borrows the service. Threads: one starts and stops it. */
#pragma once

#include "service/service.h"

typedef struct fl_http fl_http;

/* Gives NULL for a spec that asks for no socket. */
FL_MUST_USE fl_status fl_http_start(fl_http **out, const fl_http_spec *spec, fl_service *service,
                                    fl_error *err);
/* Takes NULL too. */
void fl_http_stop(fl_http *http);
