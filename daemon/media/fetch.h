/* One HTTP request, for talking to a running daemon. Threads: any. */
#pragma once

#include "base/status.h"

/* The body, which the caller frees. `token` may be NULL. FL_ERR_USAGE if the server wants another token. */
FL_MUST_USE fl_status fl_fetch(char **body, const char *url, const char *token, fl_error *err);
