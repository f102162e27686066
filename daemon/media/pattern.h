/* strftime patterns for segments: the names that one gives, and the files that it may have given.
 * Threads: any. */
#pragma once

#include <glob.h>
#include <time.h>

#include "config/url.h"

/* It must hold a time, and only fields whose files can be recognised afterwards. */
FL_MUST_USE fl_status fl_pattern_check(const char *pattern, fl_error *err);
/* Whether a name that is meant literally looks as if it was meant as a pattern. */
bool fl_looks_like_pattern(const char *name);
/* In local time. */
fl_path fl_pattern_expand(const char *pattern, time_t time);
/* The path itself if nothing has that name, or else with _1, _2... before its extension. */
fl_path fl_path_unused(const char *path);

/* The files that it may have given, with a number from fl_path_unused too. globfree follows. */
void fl_pattern_find(glob_t *found, const char *pattern);
/* Of those, the last by name; empty if there is none. */
fl_path fl_pattern_last(const char *pattern);
