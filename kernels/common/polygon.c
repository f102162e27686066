#include "common/polygon.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char SEPARATORS[] = ", \t\r\n";

static fl_status read_share(const char **cursor, double *share, fl_error *err)
{
    const char *start = *cursor;
    const int length = (int)strcspn(start, SEPARATORS), shown = fl_min(length, 30);
    char *end;
    *share = strtod(start, &end);
    const bool is_percent = end > start && *end == '%';
    if (end + is_percent != start + length || !isfinite(*share))
        return fl_fail(err, FL_ERR_USAGE, " has '%.*s', which is no number; write x,y,x,y and so on", shown,
                       start);
    *share /= is_percent ? 100 : 1;
    if (*share < 0 || *share > 1)
        return fl_fail(
            err, FL_ERR_USAGE,
            " has '%.*s'; use shares of the frame from 0 to 1, since pixels would miss their target if the "
            "picture's size changed: divide each x by the width and each y by the height",
            shown, start);
    *cursor = start + length + strspn(start + length, SEPARATORS);
    return FL_OK;
}

static bool has_area(const fl_polygon *polygon)
{
    const fl_point *c = polygon->corners;
    for (int i = 1; i + 1 < polygon->count; i++)
        if (fabs((c[i].x - c[0].x) * (c[i + 1].y - c[0].y) - (c[i].y - c[0].y) * (c[i + 1].x - c[0].x)) >
            1e-14)
            return true;
    return false;
}

fl_status fl_polygon_parse(fl_polygon *polygon, const char *text, fl_error *err)
{
    polygon->count = 0;
    for (text += strspn(text, SEPARATORS); *text; polygon->count++) {
        if (polygon->count == FL_MAX_CORNERS)
            return fl_fail(err, FL_ERR_USAGE, " has too many corners; use at most %d", FL_MAX_CORNERS);
        fl_point *corner = &polygon->corners[polygon->count];
        FL_TRY(read_share(&text, &corner->x, err));
        if (!*text)
            return fl_fail(err, FL_ERR_USAGE, " has no y for corner %d; give each corner an x and a y",
                           polygon->count + 1);
        FL_TRY(read_share(&text, &corner->y, err));
    }
    if (polygon->count < 3)
        return fl_fail(err, FL_ERR_USAGE,
                       " has too few corners; list 3 or more, as in '0,0 0.5,0 0.5,0.5 0,0.5'");
    return has_area(polygon)
               ? FL_OK
               : fl_fail(err, FL_ERR_USAGE, " has all its corners in one line; make them enclose an area");
}

/* 0.1 of 1920 is 192, and not a hair more, which would touch another column. */
static double snapped(double pixels)
{
    return fabs(pixels - round(pixels)) < 1e-9 ? round(pixels) : pixels;
}

/* In pixels, from its upper end to its lower. */
typedef struct {
    fl_point top, bottom;
    int winding;
} edge;

static edge edge_at(const fl_polygon *polygon, int index, int width, int height)
{
    const fl_point from = polygon->corners[index], to = polygon->corners[(index + 1) % polygon->count];
    const fl_point a = { snapped(from.x * width), snapped(from.y * height) },
                   b = { snapped(to.x * width), snapped(to.y * height) };
    return a.y <= b.y ? (edge){ a, b, 1 } : (edge){ b, a, -1 };
}

/* y lies strictly between the ends, or on the upper one. */
static double x_at(const edge *e, double y)
{
    return snapped(e->top.x + (e->bottom.x - e->top.x) * (y - e->top.y) / (e->bottom.y - e->top.y));
}

static void set_span(uint8_t *row, int width, double from, double to, bool value)
{
    const int first = fl_max((int)from, 0), end = fl_min((int)to, width);
    if (first < end)
        memset(row + first, value, end - first);
}

typedef struct {
    double x;
    int winding;
} crossing;

static int leftmost_first(const void *a, const void *b)
{
    const double left = ((const crossing *)a)->x, right = ((const crossing *)b)->x;
    return (left > right) - (left < right);
}

/* A pixel that no edge passes through is inside if its centre is. The others are settled by the rule alone.
 */
void fl_polygon_row(const fl_polygon *polygon, fl_polygon_rule rule, int width, int height, int y,
                    uint8_t *row)
{
    edge near[FL_MAX_CORNERS];
    crossing crossings[FL_MAX_CORNERS];
    int near_count = 0, crossing_count = 0;
    for (int i = 0; i < polygon->count; i++) {
        const edge e = edge_at(polygon, i, width, height);
        if (e.top.y < y + 1 && e.bottom.y > y)
            near[near_count++] = e;
        if (e.top.y <= y + 0.5 && e.bottom.y > y + 0.5)
            crossings[crossing_count++] = (crossing){ x_at(&e, y + 0.5), e.winding };
    }
    qsort(crossings, crossing_count, sizeof *crossings, leftmost_first);
    memset(row, 0, width);
    for (int i = 0, winding = 0; i + 1 < crossing_count; i++) {
        winding += crossings[i].winding;
        if (rule == FL_PIXELS_TOUCHED ? winding != 0 : winding % 2 != 0)
            set_span(row, width, round(crossings[i].x), round(crossings[i + 1].x), true);
    }
    for (const edge *e = near; e < near + near_count; e++) {
        const double enters = e->top.y < y ? x_at(e, y) : e->top.x,
                     leaves = e->bottom.y > y + 1 ? x_at(e, y + 1) : e->bottom.x;
        set_span(row, width, floor(fmin(enters, leaves)), ceil(fmax(enters, leaves)),
                 rule == FL_PIXELS_TOUCHED);
    }
}
