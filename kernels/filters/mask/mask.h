/* A covered sample is made from a colour, or from the means of a coarse grid of cells, and from nothing else:
 * so a blur, too, cannot be undone. The means are spread sideways into one strip for each row of cells, which
 * leaves the full-size pass only whole rows to mix. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

typedef enum { FL_MASK_FILL, FL_MASK_PIXELATE, FL_MASK_BLUR } fl_mask_style;

/* The cells along one side of a plane. The last takes the remainder, since a sliver's mean would hide
 * nothing. */
typedef struct {
    int count, size, length;
} fl_cells;

typedef struct {
    fl_plane out, in; /* All is zero for a plane that is not to be computed. */
    fl_plane cover;   /* Bytes: 1 where covered, else 0. */
    int level;        /* Of a fill, which uses none of the rest. */
    fl_cells across, down;
    /* Each has a row for each row of cells: of 32-bit sums of each column, of means, and of samples. */
    fl_plane sums, means, strips;
} fl_mask_plane;

typedef struct {
    fl_mask_plane planes[FL_MAX_PLANES];
    fl_format format;
    fl_mask_style style;
    int columns, rows; /* Of cells, in every plane. */
} fl_mask_job;

FL_PIXEL_FN int fl_cell_end(fl_cells cells, int index)
{
    return index == cells.count - 1 ? cells.length : (index + 1) * cells.size;
}

enum { FL_SPREAD_BITS = 15 };

/* The three cells that a sample is mixed from, and their weights. */
typedef struct {
    int cells[3];
    uint32_t weights[3];
} fl_spread;

/* A blur is the quadratic B-spline over the cells, which is close to a Gaussian. */
FL_PIXEL_FN fl_spread fl_spread_at(fl_cells cells, int position, fl_mask_style style)
{
    const int index = fl_min(position / cells.size, cells.count - 1), start = index * cells.size;
    const uint32_t one = 1U << FL_SPREAD_BITS;
    const uint32_t along = (2 * (position - start) + 1) * (one / 2) / (fl_cell_end(cells, index) - start);
    const uint32_t before = style == FL_MASK_BLUR ? (one - along) * (one - along) / (2 * one) : 0,
                   after = style == FL_MASK_BLUR ? along * along / (2 * one) : 0;
    const fl_spread spread = { { fl_max(index - 1, 0), index, fl_min(index + 1, cells.count - 1) },
                               { before, one - before - after, after } };
    return spread;
}

FL_PIXEL_FN int fl_spread_mix(fl_spread spread, uint32_t before, uint32_t at, uint32_t after)
{
    const uint32_t sum = spread.weights[0] * before + spread.weights[1] * at + spread.weights[2] * after;
    return (int)((sum + (1U << (FL_SPREAD_BITS - 1))) >> FL_SPREAD_BITS);
}

FL_PIXEL_FN void fl_mask_store_mean(const fl_mask_plane *plane, int column, int row)
{
    const uint32_t *sums = (const uint32_t *)fl_row(plane->sums, row);
    const int left = column * plane->across.size, right = fl_cell_end(plane->across, column);
    const uint32_t area = (right - left) * (fl_cell_end(plane->down, row) - row * plane->down.size);
    uint64_t sum = area / 2;
    for (int x = left; x < right; x++)
        sum += sums[x];
    fl_row16(plane->means, row)[column] = (uint16_t)(sum / area);
}

FL_PIXEL_FN void fl_mask_store_strip(const fl_mask_plane *plane, int x, int row, fl_mask_style style,
                                     int bytes)
{
    const uint16_t *means = fl_row16(plane->means, row);
    const fl_spread spread = fl_spread_at(plane->across, x, style);
    fl_store(fl_row(plane->strips, row), x, bytes,
             fl_spread_mix(spread, means[spread.cells[0]], means[spread.cells[1]], means[spread.cells[2]]));
}

void fl_mask_cpu(const fl_mask_job *job);
void fl_mask_cuda(fl_stream *stream, const fl_mask_job *job);

FL_END_C
