/* Colours as users write them. Threads: any. */
#pragma once

#include "base/macros.h"

FL_BEGIN_C

typedef struct {
    uint8_t red, green, blue;
    uint8_t alpha; /* 255 is opaque. */
} fl_colour;

/* Reads one of the 16 basic CSS names, "none", "#rrggbb" or "#rrggbbaa", in either case. */
bool fl_colour_parse(const char *text, fl_colour *colour);

FL_END_C
