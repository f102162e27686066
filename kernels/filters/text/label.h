/* Lays a caption's lines out in a box, and draws what lies inside the frame. Threads: the typesetter's. */
#pragma once

#include "filters/text/caption.h"
#include "filters/text/typesetter.h"

typedef struct {
    fl_format frame;
    fl_position x, y;
    int size;       /* The em, in pixels. */
    int most_lines; /* That a caption can have. */
} fl_label_layout;

size_t fl_label_most_bytes(const fl_label_layout *layout);

/* Writes a label, as text.h describes it, and returns its bytes. Sets `lacks_glyphs` if the font does. */
size_t fl_label_draw(void *label, const fl_label_layout *layout, fl_typesetter *typesetter,
                     const fl_caption *caption, bool *lacks_glyphs);
