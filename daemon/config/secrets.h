/* Passwords are kept apart from their URLs, so that a URL can be shown anywhere. Only the call that opens a
 * connection puts the two together again. No error here quotes a password. Threads: any. */
#pragma once

#include "config/spec.h"

/* A file's one line, without a byte-order mark or line end. The caller frees it. */
FL_MUST_USE fl_status fl_secret_read(char **secret, const char *path, fl_error *err);

/* Moves "user:password@" out of the URL, or reads the password's file. */
FL_MUST_USE fl_status fl_access_take_login(fl_access_spec *access, char *url, fl_error *err);

/* The URL with its login, for libav. The caller frees it; NULL if memory ran out. */
char *fl_access_url(const fl_access_spec *access, const char *url);
