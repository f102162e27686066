/* Polygons that users draw on a frame, and the pixels that they take. Threads: any. */
#pragma once

#include "base/status.h"
#include "common/geometry.h"

enum { FL_MAX_CORNERS = 256 };

typedef struct {
    fl_point corners[FL_MAX_CORNERS]; /* In shares of the frame. */
    int count;
} fl_polygon;

/* Reads "x,y,x,y..." with commas or blanks. Like an option's, the error goes on from the option's name. */
FL_MUST_USE fl_status fl_polygon_parse(fl_polygon *polygon, const char *text, fl_error *err);

/* A pixel is a square, and its sides do not count as part of it. Where a polygon winds twice around an area,
 * that is touched but not within: each rule errs to its own side. */
typedef enum { FL_PIXELS_TOUCHED, FL_PIXELS_WITHIN } fl_polygon_rule;

/* Sets each of row y's `width` bytes to 1 if the rule takes that pixel, and to 0 if not. */
void fl_polygon_row(const fl_polygon *polygon, fl_polygon_rule rule, int width, int height, int y,
                    uint8_t *row);
