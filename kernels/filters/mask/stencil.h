/* A mask's picture, read as 1 for each marked pixel and 0 for the others.
 * Ownership: a stencil is one block, which `free` frees, after a failure too. Threads: any. */
#pragma once

#include "common/surroundings.h"

typedef struct {
    int width, height;
    uint8_t marks[];
} fl_stencil;

/* Refuses a picture with which the mask would cover nothing. */
FL_MUST_USE fl_status fl_stencil_load(fl_stencil **out, const char *file, bool invert,
                                      const fl_surroundings *surroundings, fl_error *err);
bool fl_stencil_equal(const fl_stencil *a, const fl_stencil *b);
