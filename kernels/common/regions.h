/* The regions of a mask, found where the mask is, so that later kernels can use them without a wait. The mask
 * is cut into square cells, and cells that hold a true pixel and touch, at a corner too, make one region. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

enum { FL_MOST_CELLS_ACROSS = 128 };

/* The box around some true pixels, with `right` and `bottom` inside it, and their count. */
typedef struct {
    int left, top, right, bottom, area;
} fl_region;

/* The largest regions, largest first; of equal ones, the one with the earlier first cell. */
typedef struct {
    int width, height, count;
    fl_region items[FL_MAX_BOXES];
} fl_regions;

/* Each cell leads by its parents to its region's first cell. */
typedef struct {
    int cell, columns, rows;
    fl_region *boxes;
    int *parents;
} fl_cell_grid;

FL_PIXEL_FN fl_region fl_region_empty(void)
{
    const fl_region empty = { FL_MAX_SIDE, FL_MAX_SIDE, -1, -1, 0 };
    return empty;
}

FL_PIXEL_FN fl_region fl_region_union(fl_region a, fl_region b)
{
    const fl_region both = { fl_min(a.left, b.left), fl_min(a.top, b.top), fl_max(a.right, b.right),
                             fl_max(a.bottom, b.bottom), a.area + b.area };
    return both;
}

/* The earlier cells that touch this one, for `which` from 0 to 3; -1 if there is none, or it is empty. */
FL_PIXEL_FN int fl_cell_before(fl_cell_grid grid, int index, int which)
{
    const int column = index % grid.columns + (which < 3 ? which - 1 : -1),
              row = index / grid.columns - (which < 3);
    return column >= 0 && column < grid.columns && row >= 0 && grid.boxes[row * grid.columns + column].area
               ? row * grid.columns + column
               : -1;
}

/* A cell's side is `least_cell`, or as much more as FL_MOST_CELLS_ACROSS calls for. */
size_t fl_regions_scratch(int width, int height, int least_cell);
fl_cell_grid fl_cell_grid_in(void *scratch, int width, int height, int least_cell);

/* The mask has a byte for each pixel. `result` gets a copy, so that `regions` can stay on the device;
 * where none is wanted, the two are the same. */
void fl_regions_cpu(fl_regions *regions, fl_regions *result, fl_plane mask, int least_cell, void *scratch);
void fl_regions_cuda(fl_stream *stream, fl_regions *regions, fl_regions *result, fl_plane mask,
                     int least_cell, void *scratch);

/* False if there are none. */
bool fl_regions_to_finding(const fl_regions *regions, const char *type, fl_finding *finding);

FL_END_C
