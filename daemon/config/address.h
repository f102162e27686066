/* Where the daemon may listen: beyond loopback only with a token. Threads: any. */
#pragma once

#include <sys/socket.h>

#include "config/spec.h"

#define FL_DEFAULT_ADDRESS "127.0.0.1:8750"

typedef struct {
    struct sockaddr_storage socket;
    socklen_t length;
    bool is_loopback;
} fl_address;

/* Reads "127.0.0.1:8750", "[::1]:8750" or "localhost:8750". Looks no name up. */
bool fl_address_parse(fl_address *address, const char *text);

/* `source` says where the address came from, for the error. */
FL_MUST_USE fl_status fl_http_spec_check_address(const fl_http_spec *spec, const char *source, fl_error *err);
/* Puts the address of --listen in place of the spec's own, if any, and checks it. */
FL_MUST_USE fl_status fl_http_spec_listen_on(fl_http_spec *spec, const char *address, fl_error *err);
