/* Reads a .cube file. Threads: any; a cube is constant once it is read. */
#pragma once

#include "filters/lut3d/lut3d.h"

enum { FL_MOST_CUBE_SIDE = 129, FL_MOST_CURVE_SIZE = 65536 };

/* Ownership: the holder frees `nodes`, after a failure too. A file with only a 1D table gets a cube that
 * changes nothing. */
typedef struct {
    fl_lut lut;
    fl_lut_node *nodes;
} fl_cube;

size_t fl_lut_bytes(const fl_lut *lut);

/* `cube` starts zeroed. */
FL_MUST_USE fl_status fl_cube_read(fl_cube *cube, const char *path, fl_error *err);
