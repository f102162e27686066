#include "kernels/definitions/definitions.h"

#include <math.h>
#include <stdlib.h>

/* Corners are typed in thousandths, so that the geometry here is exact, in integers. */
enum { UNIT = 1000, MOST_CORNERS = 8 };

typedef struct {
    int64_t x, y;
} point;

typedef struct {
    point corners[MOST_CORNERS + 1]; /* The first comes again at the end. */
    int count;
} polygon;

static int64_t side_of(point a, point b, point p)
{
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

/* Coarse corners fall on pixels' borders, and near ones make slivers. */
static void append_options(fl_error *chain, const fl_format *format)
{
    static const char *const styles[] = { "fill", "pixelate", "blur" };
    const int count = random_between(3, MOST_CORNERS), step = random_between(0, 1) ? 1 : 125;
    const int reach = step == 1 && random_between(0, 2) == 0 ? 2 : UNIT / step;
    const int left = random_between(0, UNIT / step - reach);
    point corners[MOST_CORNERS];
    do {
        for (int i = 0; i < MOST_CORNERS; i++)
            corners[i] =
                (point){ step * (left + random_between(0, reach)), step * random_between(0, UNIT / step) };
    } while (side_of(corners[0], corners[1], corners[2]) == 0);
    fl_error_append(chain, "points=");
    for (int i = 0; i < count; i++)
        fl_error_append(chain, "%s%.3f,%.3f",
                        !i      ? ""
                        : i % 2 ? " "
                                : ",",
                        (double)corners[i].x / UNIT, (double)corners[i].y / UNIT);
    fl_error_append(chain, ":style=%s:invert=%d", styles[random_between(0, 2)], random_between(0, 2) == 0);
    if (random_between(0, 2))
        fl_error_append(chain, ":size=%d", random_between(2, random_between(0, 1) ? 12 : format->width + 2));
    append_random_colour(chain, "color", false);
}

static polygon typed_polygon(const filter_case *c)
{
    polygon typed = { .count = 0 };
    char *end = (char *)typed_value(c, "points") - 1;
    for (; *end != ':'; typed.count++) {
        typed.corners[typed.count].x = lround(strtod(end + 1, &end) * UNIT) * c->in->format.width;
        typed.corners[typed.count].y = lround(strtod(end + 1, &end) * UNIT) * c->in->format.height;
    }
    typed.corners[typed.count] = typed.corners[0];
    return typed;
}

/* Unless a side of the square, or the edge's own line, parts them. */
static bool passes_through(point a, point b, point corner)
{
    if ((a.x <= corner.x && b.x <= corner.x) || (a.x >= corner.x + UNIT && b.x >= corner.x + UNIT) ||
        (a.y <= corner.y && b.y <= corner.y) || (a.y >= corner.y + UNIT && b.y >= corner.y + UNIT))
        return false;
    bool on_left = false, on_right = false;
    for (int i = 0; i < 4; i++) {
        const int64_t side = side_of(a, b, (point){ corner.x + i % 2 * UNIT, corner.y + (i >> 1) * UNIT });
        on_left |= side < 0;
        on_right |= side > 0;
    }
    return on_left && on_right;
}

static bool is_covered(const polygon *shape, bool invert, int x, int y)
{
    const point corner = { x * UNIT, y * UNIT }, centre = { corner.x + UNIT / 2, corner.y + UNIT / 2 };
    int winding = 0;
    for (const point *a = shape->corners, *b = a + 1; a < shape->corners + shape->count; a++, b++) {
        if (passes_through(*a, *b, corner))
            return true;
        winding += a->y <= centre.y && b->y > centre.y && side_of(*a, *b, centre) > 0;
        winding -= a->y > centre.y && b->y <= centre.y && side_of(*a, *b, centre) < 0;
    }
    return invert ? winding % 2 == 0 : winding != 0;
}

/* In cells: 2.5 is the middle of the third. The last takes the remainder. */
static double place_among_cells(int position, int size, int count, int length)
{
    const int index = fl_min(position / size, count - 1);
    return index + (position - index * size + 0.5) / (index == count - 1 ? length - index * size : size);
}

static double quadratic_spline(double distance)
{
    return distance < 0.5 ? 0.75 - distance * distance : 0.5 * (1.5 - distance) * (1.5 - distance);
}

static double hidden_level(grid means, double x, double y, bool blurs)
{
    if (!blurs)
        return *cell(means, (int)x, (int)y);
    double level = 0;
    for (int row = (int)y - 1; row <= (int)y + 1; row++)
        for (int column = (int)x - 1; column <= (int)x + 1; column++)
            level += *cell(means, column, row) * quadratic_spline(fabs(x - column - 0.5)) *
                     quadratic_spline(fabs(y - row - 0.5));
    return level;
}

static void check_plane(const filter_case *c, int p, grid covered, int size)
{
    const fl_format *f = &c->in->format;
    const fl_plane plane = c->in->planes[p];
    const int shift_x = fl_shift_x(f, p), shift_y = fl_shift_y(f, p), across = size >> shift_x,
              down = size >> shift_y;
    const grid means = grid_create(fl_max(f->width / size, 1), fl_max(f->height / size, 1)),
               counts = grid_create(means.width, means.height);
    for (int y = 0; y < plane.height; y++) {
        for (int x = 0; x < plane.width; x++) {
            *cell(means, x / across, y / down) += sample_at(c->in, p, x, y);
            *cell(counts, x / across, y / down) += 1;
        }
    }
    for (int i = 0; i < means.width * means.height; i++)
        means.at[i] = floor(means.at[i] / counts.at[i] + 0.5);
    double fill[FL_MAX_PLANES];
    typed_colour(c, "color", fill);
    const bool fills = option_is(c, "style", "fill"), blurs = option_is(c, "style", "blur");
    for (int y = 0; y < plane.height; y++) {
        for (int x = 0; x < plane.width; x++) {
            if (sum_under(covered, x, y, shift_x, shift_y) == 0)
                assert_sample_near(c, p, x, y, sample_at(c->in, p, x, y), 0);
            else if (fills)
                assert_sample_near(c, p, x, y, fill[p], 0.5001);
            else
                assert_sample_near(c, p, x, y,
                                   hidden_level(means, place_among_cells(x, across, means.width, plane.width),
                                                place_among_cells(y, down, means.height, plane.height),
                                                blurs),
                                   blurs ? 1 + fl_white(f) / 8192.0 : 0);
        }
    }
    free(means.at);
    free(counts.at);
}

static void check(const filter_case *c)
{
    const fl_format *f = &c->in->format;
    const polygon shape = typed_polygon(c);
    const bool invert = *typed_value(c, "invert") == '1';
    const grid covered = grid_create(f->width, f->height);
    for (int i = 0; i < f->width * f->height; i++)
        covered.at[i] = is_covered(&shape, invert, i % f->width, i / f->width);
    const int size =
        typed_value(c, "size") ? (int)option_value(c, "size") : fl_max(fl_max(f->width, f->height) / 16, 16);
    for (int p = 0; p < fl_plane_count(f); p++)
        check_plane(c, p, covered, size + size % 2);
    free(covered.at);
}

static double premultiplied_gain(const filter_case *c)
{
    return !option_is(c, "style", "fill");
}

const definition mask_definition = { "mask", check, .append_options = append_options,
                                     .premultiplied_gain = premultiplied_gain };
