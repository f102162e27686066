/* Finds a font and holds its file in memory, so that nothing reads the disk later.
 * Ownership: the holder frees `file.data`, after a failure too. Threads: any. */
#pragma once

#include "base/file.h"
#include "common/surroundings.h"

typedef struct {
    fl_bytes file;
    int index; /* Of the face in the file. */
} fl_font;

/* `named` is a file, or a family with fontconfig's styles, as in "DejaVu Sans:bold". */
FL_MUST_USE fl_status fl_font_load(fl_font *font, const char *named, const fl_surroundings *surroundings,
                                   fl_error *err);
