/* The process's one pool of threads, on which CPU kernels run their bands of rows.
 * Threads: any, and several at once; the pool starts on first use and lasts as long as the process. */
#pragma once

#include "base/macros.h"

FL_BEGIN_C

typedef struct {
    int index;       /* Below the count of bands: picks the band's own share of scratch memory. */
    int top, bottom; /* Rows from `top` up to, not including, `bottom`. */
} fl_band;

/* The cores that this process may run on. */
int fl_core_count(void);

/* How many bands suit a plane, if none is to be lower than `min_rows`. Never more than fl_core_count. */
int fl_band_count(int width, int height, int min_rows);

/* Cuts `height` rows into bands and returns when `walk` has done each. The caller works too. */
void fl_for_bands(int height, int band_count, void (*walk)(const void *context, fl_band band),
                  const void *context);

FL_END_C
