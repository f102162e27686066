/* The one folder in which a target may open files. While one runs, open and fopen refuse all other paths, so
 * an input that names a device or a pipe finds nothing. Threads: one. */
#pragma once

#include "media/pattern.h"

void fuzz_scratch_set(const char *folder);
void fuzz_confine(bool on);
bool fuzz_is_in_scratch(const char *path);

fl_path fuzz_path(const char *name);
/* Returns the file's path. */
fl_path fuzz_write(const char *name, const void *data, size_t size);
fl_path fuzz_write_text(const char *name, const char *text);
