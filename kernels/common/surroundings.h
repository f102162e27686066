/* What a filter may know of the world outside its options, and how it reaches the files that they name.
 * Ownership: all is borrowed, for the length of a call. Threads: any. */
#pragma once

#include "base/picture.h"
#include "base/status.h"

FL_BEGIN_C

typedef struct {
    const char *name;   /* What {name} stands for; NULL for nothing. */
    const char *folder; /* Where relative paths start; NULL for the working directory. */
    /* Gives planar 8-bit RGB with alpha, in one block: the caller frees the first plane's data. May be NULL
     * if no filter names a picture. */
    fl_status (*load_picture)(const char *path, fl_picture *picture, fl_error *err);
} fl_surroundings;

/* The file that an option names, with {name} expanded. The caller frees it. */
FL_MUST_USE fl_status fl_surroundings_path(const fl_surroundings *surroundings, const char *named,
                                           char **path, fl_error *err);

FL_END_C
