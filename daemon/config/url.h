/* What a URL or path names, told from its text alone. Threads: any. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/status.h"

/* A file, rather than "-", "demo:", "null:" or "scheme://...". */
bool fl_url_is_path(const char *url);
/* "scheme://...". */
bool fl_url_is_network(const char *url);
/* `schemes` are separated by commas. */
bool fl_url_has_scheme(const char *url, const char *schemes);
/* A V4L2 camera. */
bool fl_url_is_device(const char *url);
/* An input that sends in real time: a device, a streaming URL or the endless demo. */
bool fl_url_is_feed(const char *url);

typedef struct {
    char text[PATH_MAX];
} fl_path;

/* What follows a path's last slash, or all of it. */
const char *fl_path_name(const char *path);
/* What comes before that, or "./". */
fl_path fl_path_folder(const char *path);

/* Writes text so that it stays one part of a URL. */
void fl_url_write_encoded(FILE *stream, const char *text);
