/* A file that only ever holds whole fragments. A muxer writes into memory; a commit adds that to the file, or
 * else leaves the file as it was. The file appears with its first commit, and never replaces another.
 * Private to this folder. Threads: one at a time. Calls return libav's codes. */
#pragma once

#include "media/libav.h"
#include "media/pattern.h"

typedef struct {
    fl_path path; /* Gets a number at the first commit, if it is taken. */
    bool may_replace, makes_folders;
    AVIOContext *io;
    int fd;
    int64_t committed, position;
    uint8_t *pending;
    unsigned pending_bytes, capacity;
} fl_growing_file;

/* The first three fields are set, and the rest zeroed. It then stays where it is, until it is closed. */
FL_MUST_USE int fl_growing_file_open(fl_growing_file *file);
/* How much the muxer has written since the last commit. */
unsigned fl_growing_file_pending(fl_growing_file *file);
FL_MUST_USE int fl_growing_file_commit(fl_growing_file *file);
/* Drops what is pending. Takes a file that was never opened too. */
void fl_growing_file_close(fl_growing_file *file);
