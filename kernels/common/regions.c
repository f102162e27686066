#include "common/regions.h"

#include <string.h>

#include "backend/parallel.h"

typedef struct {
    fl_plane mask;
    fl_cell_grid grid;
} walk;

static fl_cell_grid grid_shape(int width, int height, int least_cell)
{
    const int cell = fl_max(fl_divide_up(fl_max(width, height), FL_MOST_CELLS_ACROSS), least_cell);
    return (fl_cell_grid){ cell, fl_divide_up(width, cell), fl_divide_up(height, cell) };
}

size_t fl_regions_scratch(int width, int height, int least_cell)
{
    const fl_cell_grid grid = grid_shape(width, height, least_cell);
    return (sizeof *grid.boxes + sizeof *grid.parents) * grid.columns * grid.rows;
}

fl_cell_grid fl_cell_grid_in(void *scratch, int width, int height, int least_cell)
{
    fl_cell_grid grid = grid_shape(width, height, least_cell);
    grid.boxes = scratch;
    grid.parents = (int *)(grid.boxes + (size_t)grid.columns * grid.rows);
    return grid;
}

static void box_cells(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_cell_grid grid = w->grid;
    for (int i = band.top * grid.columns; i < band.bottom * grid.columns; i++) {
        grid.boxes[i] = fl_region_empty();
        grid.parents[i] = i;
    }
    for (int y = band.top * grid.cell; y < fl_min(band.bottom * grid.cell, w->mask.height); y++) {
        const uint8_t *row = fl_row(w->mask, y), *end = row + w->mask.width;
        fl_region *boxes = grid.boxes + (size_t)(y / grid.cell) * grid.columns;
        /* From one run of true pixels to the next, cut at each cell's edge. */
        for (const uint8_t *at = row; (at = memchr(at, 1, end - at));) {
            const int left = (int)(at - row),
                      limit = fl_min((left / grid.cell + 1) * grid.cell, w->mask.width);
            while (at < row + limit && *at)
                at++;
            const int length = (int)(at - row) - left;
            boxes[left / grid.cell] = fl_region_union(boxes[left / grid.cell],
                                                      (fl_region){ left, y, left + length - 1, y, length });
        }
    }
}

static int first_cell(int *parents, int index)
{
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

static void join_cells(fl_cell_grid grid)
{
    for (int i = 0; i < grid.columns * grid.rows; i++) {
        for (int which = 0; grid.boxes[i].area && which < 4; which++) {
            const int other = fl_cell_before(grid, i, which);
            const int a = first_cell(grid.parents, i), b = other < 0 ? a : first_cell(grid.parents, other);
            grid.parents[fl_max(a, b)] = fl_min(a, b);
        }
    }
    for (int i = 0; i < grid.columns * grid.rows; i++) {
        const int first = first_cell(grid.parents, i);
        if (first != i)
            grid.boxes[first] = fl_region_union(grid.boxes[first], grid.boxes[i]);
    }
}

static void insert_by_area(fl_regions *regions, fl_region region)
{
    int place = regions->count;
    while (place > 0 && regions->items[place - 1].area < region.area)
        place--;
    if (place == FL_MAX_BOXES)
        return;
    regions->count = fl_min(regions->count + 1, FL_MAX_BOXES);
    memmove(&regions->items[place + 1], &regions->items[place], (regions->count - 1 - place) * sizeof region);
    regions->items[place] = region;
}

void fl_regions_cpu(fl_regions *regions, fl_regions *result, fl_plane mask, int least_cell, void *scratch)
{
    const fl_cell_grid grid = fl_cell_grid_in(scratch, mask.width, mask.height, least_cell);
    fl_for_bands(grid.rows, fl_band_count(mask.width, mask.height, grid.cell), box_cells,
                 &(walk){ mask, grid });
    join_cells(grid);
    *regions = (fl_regions){ mask.width, mask.height };
    for (int i = 0; i < grid.columns * grid.rows; i++)
        if (grid.parents[i] == i && grid.boxes[i].area)
            insert_by_area(regions, grid.boxes[i]);
    *result = *regions;
}

bool fl_regions_to_finding(const fl_regions *regions, const char *type, fl_finding *finding)
{
    finding->type = type;
    finding->box_count = regions->count;
    for (int i = 0; i < regions->count; i++) {
        const fl_region region = regions->items[i];
        finding->boxes[i][0] = (double)region.left / regions->width;
        finding->boxes[i][1] = (double)region.top / regions->height;
        finding->boxes[i][2] = (double)(region.right + 1 - region.left) / regions->width;
        finding->boxes[i][3] = (double)(region.bottom + 1 - region.top) / regions->height;
    }
    return regions->count > 0;
}
