/* Filters that make each sample from a rectangle around it. This is their walk on the CPU, which hands them
 * rows with the border repeated; neighbours.cuh has the same for the GPU.
 * Threads: a row maker runs on several at once. */
#pragma once

#include "common/plane_set.h"

FL_BEGIN_C

enum { FL_MOST_REACH = 32, FL_ROW_BLOCK = 64 };

/* How far the rectangle reaches from its centre; FL_MOST_REACH at most. */
typedef struct {
    int across, down;
} fl_radii;

/* lines[k] is the row k below the one to be made, and may be read `across` samples past either end. `width`
 * is rounded up to whole blocks of FL_ROW_BLOCK samples, so that no loop needs a tail. `out` overlaps no
 * line. */
typedef void fl_row_maker(const void *context, uint8_t *out, const uint8_t *const *lines, int width);

size_t fl_neighbours_scratch(fl_plane shape, fl_radii radii, int depth);
void fl_for_neighbours(const fl_plane_set *planes, fl_radii radii, void *scratch, fl_row_maker *make,
                       const void *context);

FL_END_C
