/* Finds a font and holds its file in memory, so that nothing reads the disk later.
 * Ownership: fl_font_free follows a load, after a failure too, and takes a zeroed font. Threads: any. */
#pragma once

#include "base/file.h"
#include "common/surroundings.h"

typedef struct {
    fl_bytes file;
    int index;                     /* Of the face in the file. */
    struct fl_shared_font *shared; /* What owns the file, unless this does. */
} fl_font;

/* `named` is a file, or a family with fontconfig's styles, as in "DejaVu Sans:bold". */
FL_MUST_USE fl_status fl_font_load(fl_font *font, const char *named, const fl_surroundings *surroundings,
                                   fl_error *err);
void fl_font_free(fl_font *font);
