/* Which samples a mask covers. Every doubt is settled by covering. Threads: any. */
#pragma once

#include "common/polygon.h"
#include "common/surroundings.h"

/* A mask's picture, with 1 for each marked pixel and 0 for the others. One block, which `free` frees. */
typedef struct {
    int width, height;
    uint8_t marks[];
} fl_stencil;

/* Refuses a picture with which the mask would cover nothing. */
FL_MUST_USE fl_status fl_stencil_load(fl_stencil **out, const char *file, bool invert,
                                      const fl_surroundings *surroundings, fl_error *err);
bool fl_stencil_equal(const fl_stencil *a, const fl_stencil *b);

typedef struct {
    const fl_polygon *polygon; /* Either may be NULL. Together they mark what either does. */
    const fl_stencil *stencil;
    bool invert;
} fl_area;

/* Writes 1 for each covered luma sample into a zeroed plane. */
void fl_area_cover(const fl_area *area, fl_plane cover);
/* The same for chroma: a sample is covered if any of its luma samples is. */
void fl_area_cover_chroma(fl_plane chroma, fl_plane luma, const fl_format *format);
