#include "kernels/definitions/colours.h"

#include <math.h>

enum { MOST_SIDE = 7, MOST_CURVE = 9 };

/* What the latest file holds. A size of 0 leaves that table out. */
static struct {
    int curve_size, side;
    double least[3], most[3]; /* The first table's domain. */
    double rows[MOST_CURVE + MOST_SIDE * MOST_SIDE * MOST_SIDE][3];
} table;

static void append_options(fl_error *chain, const fl_format *format)
{
    (void)format;
    FILE *file = append_scratch_file(chain);
    table.curve_size = random_between(0, 2) ? 0 : random_between(2, MOST_CURVE);
    table.side = table.curve_size && random_between(0, 1) ? 0 : random_between(2, MOST_SIDE);
    if (table.curve_size)
        fprintf(file, "LUT_1D_SIZE %d\n", table.curve_size);
    if (table.side)
        fprintf(file, "LUT_3D_SIZE %d\n", table.side);
    const int strays = random_between(0, 1);
    for (int i = 0; i < 3; i++) {
        table.least[i] = strays * random_between(-2, 2) / 10.0;
        table.most[i] = 1 + strays * random_between(-2, 5) / 10.0;
    }
    fprintf(file, "DOMAIN_MIN %g %g %g\nDOMAIN_MAX %g %g %g\n", table.least[0], table.least[1],
            table.least[2], table.most[0], table.most[1], table.most[2]);
    for (int i = 0; i < 3 * (table.curve_size + table.side * table.side * table.side); i++) {
        table.rows[i / 3][i % 3] = random_between(-100, 1100) / 1000.0;
        fprintf(file, "%g%c", table.rows[i / 3][i % 3], i % 3 == 2 ? '\n' : ' ');
    }
    fflush(file);
}

/* Gives the node before a share of the domain, and leaves in `share` how far beyond that it lies. */
static int locate(double *share, int size)
{
    const double place = fmin(fmax(*share, 0), 1) * (size - 1);
    const int node = fl_min((int)place, size - 2);
    *share = place - node;
    return node;
}

/* From the cell's first corner, along the edges of the tetrahedron: the farthest axis first. */
static void through_cube(double rgb[3])
{
    const int steps[] = { 1, table.side, table.side * table.side };
    double beyond[] = { rgb[0], rgb[1], rgb[2] };
    int row = table.curve_size;
    for (int i = 0; i < 3; i++)
        row += steps[i] * locate(&beyond[i], table.side);
    for (int i = 0; i < 3; i++)
        rgb[i] = table.rows[row][i];
    for (int edge = 0; edge < 3; edge++) {
        int axis = beyond[1] > beyond[0];
        axis = beyond[2] > beyond[axis] ? 2 : axis;
        for (int i = 0; i < 3; i++)
            rgb[i] += beyond[axis] * (table.rows[row + steps[axis]][i] - table.rows[row][i]);
        row += steps[axis];
        beyond[axis] = -1;
    }
}

static void look_up(const double given[3], double least[3], double most[3])
{
    double rgb[3];
    for (int i = 0; i < 3; i++) {
        rgb[i] = (given[i] - table.least[i]) / (table.most[i] - table.least[i]);
        if (table.curve_size) {
            const int row = locate(&rgb[i], table.curve_size);
            rgb[i] = (1 - rgb[i]) * table.rows[row][i] + rgb[i] * table.rows[row + 1][i];
        }
    }
    if (table.side)
        through_cube(rgb);
    const double slack =
        table.curve_size ? 2e-5 : 4e-6; /* Random tables are steep, and magnify a float's error. */
    for (int i = 0; i < 3; i++)
        least[i] = rgb[i] - slack, most[i] = rgb[i] + slack;
}

static void check(const filter_case *c)
{
    assert_int_equal(c->out->format.model, c->in->format.model == FL_YUV ? FL_YUV : FL_RGB);
    assert_recoloured(c, &c->in->format, look_up);
}

const definition lut3d_definition = { "lut3d", check, .append_options = append_options };
