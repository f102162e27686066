/* Stands in for a decoder: hands out pictures that are in pinned memory already, in turn.
 * Ownership: it owns its pictures, and stays open when a run closes it. Threads: one run at a time. */
#pragma once

#include "media/source.h"

enum { MOST_PINNED_PICTURES = 8 };

typedef struct {
    fl_source source;
    fl_account account;
    fl_block blocks[MOST_PINNED_PICTURES];
    int count;
    int64_t read;
} pinned_source;

void pinned_source_init(pinned_source *s, fl_backend *gpu, const fl_format *format, int count);
void pinned_source_free(pinned_source *s);

/* Before each run. One frame makes it a still picture. */
fl_source *pinned_source_rewind(pinned_source *s, int frames);
fl_picture pinned_source_picture(const pinned_source *s, int64_t frame);
