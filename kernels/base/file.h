/* Reads small files. Only plain ones: a pipe or a device could hold the reader up for ever. Threads: any. */
#pragma once

#include "base/status.h"

/* Ownership: the holder frees `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
} fl_bytes;

/* A missing file, or one of more than `most` bytes, is FL_ERR_USAGE. */
FL_MUST_USE fl_status fl_file_read(const char *path, size_t most, fl_bytes *out, fl_error *err);
/* The same as a string, which the caller frees, without a byte order mark. A zero byte is FL_ERR_USAGE. */
FL_MUST_USE fl_status fl_file_read_text(const char *path, size_t most, char **text, fl_error *err);
/* Up to `most` bytes from the start, without allocating. */
FL_MUST_USE fl_status fl_file_read_start(const char *path, void *buffer, size_t most, size_t *size,
                                         fl_error *err);

bool fl_bytes_equal(fl_bytes a, fl_bytes b);
