/* Which samples a mask covers. Every doubt is settled by covering. Threads: any. */
#pragma once

#include "common/polygon.h"
#include "filters/mask/stencil.h"

typedef struct {
    const fl_polygon *polygon; /* Either may be NULL. Together they mark what either does. */
    const fl_stencil *stencil;
    bool invert;
} fl_area;

/* Writes 1 for each covered luma sample into a zeroed plane. */
void fl_area_cover(const fl_area *area, fl_plane cover);
/* The same for chroma: a sample is covered if any of its luma samples is. */
void fl_area_cover_chroma(fl_plane chroma, fl_plane luma, const fl_format *format);
