/* What the text filter says at some frame: a pattern filled in, or what a file holds. Threads: any. */
#pragma once

#include "base/zone.h"
#include "common/filter.h"

enum { FL_MAX_CAPTION_BYTES = 4096 };

/* UTF-8, though not always valid. Its only control characters are the line breaks between its lines. */
typedef struct {
    char text[FL_MAX_CAPTION_BYTES + 1];
} fl_caption;

/* Fills in strftime's conversions, {name}, {frame} and {time}. What does not fit is cut off. */
void fl_caption_fill(fl_caption *caption, const char *pattern, const char *name, const fl_zone *zone,
                     fl_frame_time time);

/* Takes the file's start as it stands, without a byte-order mark. A failure leaves the caption as it was. */
FL_MUST_USE fl_status fl_caption_read(fl_caption *caption, const char *path, fl_error *err);

int fl_caption_lines(const fl_caption *caption);
