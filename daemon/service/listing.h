/* The pictures and videos in a folder, each with the name that its result is to have. Nothing is written.
 * Ownership: the listing owns its files. Threads: one. */
#pragma once

#include <sys/types.h>

#include "pipeline/stats.h"

typedef struct {
    char *extension;
    bool recursive, skip_existing;
} fl_folder_spec;

extern const fl_option fl_folder_keys[];

typedef struct {
    char *input, *output;
    dev_t device;
    ino_t inode;
    long long frame_pixels; /* Left for whoever opens it to fill in. */
} fl_listed_file;

typedef struct {
    fl_listed_file *files; /* Those still to do, by their output's name. */
    int count, capacity;
    fl_file_counts counts; /* Of those that are left out. */
} fl_folder_listing;

bool fl_is_folder(const char *path);

/* Logs each subfolder that cannot be read, and counts it as failed. Refuses the whole job if a result would
 * replace an input, another result, or a file that it may not. On success or not, freeing follows. */
FL_MUST_USE fl_status fl_folder_list(fl_folder_listing *listing, const fl_pipeline_spec *spec,
                                     const fl_folder_spec *folder, fl_error *err);
void fl_folder_listing_free(fl_folder_listing *listing);
