/* Names such as frames/%04d.png. Only %d and %0Nd in a file's own name count, and not before a letter, so
 * that "50%done.png" and "front%20door.png" are just names. Threads: any. */
#pragma once

#include "config/spec.h"
#include "media/pattern.h"

bool fl_name_is_numbered(const char *path);
bool fl_output_is_numbered(const fl_output_spec *spec);
fl_path fl_numbered_path(const char *pattern, long long number);
/* The existing file with the lowest number that is at least `least`; that number, or -1 if there is none. */
long long fl_numbered_first(const char *pattern, long long least);
/* The number of an output's first picture: 1, or its format option start_number. */
FL_MUST_USE fl_status fl_numbered_start(const fl_output_spec *spec, long long *start, fl_error *err);
