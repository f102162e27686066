/* Where the daemon may listen: beyond loopback only with a token. Threads: any. */
#pragma once

#include "config/spec.h"

/* `source` says where the address came from, for the error. */
FL_MUST_USE fl_status fl_http_spec_check_address(const fl_http_spec *spec, const char *source, fl_error *err);
/* Puts the address of --listen in place of the spec's own, if any, and checks it. */
FL_MUST_USE fl_status fl_http_spec_listen_on(fl_http_spec *spec, const char *address, fl_error *err);
