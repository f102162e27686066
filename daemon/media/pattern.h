/* strftime patterns for segments: the names that one gives, and the files that it may have given.
 * Threads: any. */
#pragma once

#include <limits.h>
#include <time.h>

#include "base/status.h"

typedef struct {
    char text[PATH_MAX];
} fl_path;

/* It must hold a time, and only fields whose files can be recognised afterwards. */
FL_MUST_USE fl_status fl_pattern_check(const char *pattern, fl_error *err);
/* Whether a name that is meant literally looks as if it was meant as a pattern. */
bool fl_looks_like_pattern(const char *name);
/* In local time. */
fl_path fl_pattern_expand(const char *pattern, time_t time);
/* The path itself if nothing has that name, or else with _1, _2... before its extension. */
fl_path fl_path_unused(const char *path);

/* Of the files that it has given, the last by name; empty if there is none. */
fl_path fl_pattern_last(const char *pattern);

typedef struct {
    double max_age, max_bytes; /* 0 for no limit. */
    const char *spared;        /* The file that is being written, or NULL. */
} fl_retention;

/* Deletes the pattern's oldest files until the rest are within the limits. Fails if one cannot be. */
FL_MUST_USE fl_status fl_pattern_retain(const char *pattern, fl_retention retention, fl_error *err);
