/* Shapes lines of text with HarfBuzz and draws them with FreeType.
 * Ownership: a typesetter borrows its font. Threads: one at a time; several typesetters may share a font. */
#pragma once

#include "filters/text/font.h"

typedef struct fl_typesetter fl_typesetter;

/* `size` is the em, in pixels. Destroy takes NULL too. */
FL_MUST_USE fl_status fl_typesetter_create(fl_typesetter **out, const fl_font *font, int size, fl_error *err);
void fl_typesetter_destroy(fl_typesetter *typesetter);

typedef struct {
    int width;
    bool lacks_glyphs; /* Those are drawn as the font's own sign for that, mostly a box. */
} fl_line;

/* Takes a line of UTF-8, in place of the one before. */
fl_line fl_typesetter_shape(fl_typesetter *typesetter, const char *text, int bytes);
/* Adds that line's ink. `middle` lies halfway between its ascenders and descenders. What is outside is
 * clipped. */
void fl_typesetter_draw(fl_typesetter *typesetter, fl_plane ink, int left, int middle);
