/* Makes a sticker from a picture: scaled, cut to the frame, and in the frame's format. Threads: any. */
#pragma once

#include "filters/overlay/overlay.h"

typedef struct {
    fl_sticker sticker;
    fl_rect whole; /* The scaled picture, in the frame's pixels. */
    fl_rect shown; /* What of that lies in the frame. */
} fl_sticker_layout;

/* Returns the bytes of its dabs: 0 if none of `whole` lies in the frame. */
size_t fl_sticker_plan(fl_sticker_layout *layout, const fl_format *frame, fl_rect whole);

/* `picture` is 8-bit RGB with alpha. `dabs` start zeroed. */
void fl_sticker_fill(const fl_sticker_layout *layout, const fl_format *frame, const fl_picture *picture,
                     double opacity, void *dabs);
