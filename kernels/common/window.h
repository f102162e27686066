/* Several steps of a stencil in one pass over memory, on the CPU. A window of the plane that fits the cache
 * is stepped as if it were a whole plane. Each step spoils one more ring of it, so windows overlap by a halo.
 * Threads: any; the work runs on the shared pool. */
#pragma once

#include "base/picture.h"

enum { FL_WINDOW_WIDTH = 256, FL_WINDOW_HEIGHT = 96 };

typedef struct {
    fl_rect whole;  /* In the plane. */
    fl_rect middle; /* What stays right, counted from the window's corner. */
    void *scratch;  /* This thread's own. */
} fl_window;

/* `cell_bytes` is the scratch that the work needs for each sample of a window, which counts as having a spare
 * row above and below. */
size_t fl_windows_scratch(int width, int height, size_t cell_bytes);

void fl_for_windows(int width, int height, int steps, void *scratch, size_t cell_bytes,
                    void (*work)(const void *context, const fl_window *window), const void *context);

/* Plane `index` of those in the window's scratch. Rows -1 and `height` may be used too. */
fl_plane fl_window_plane(const fl_window *window, int index, int sample_bytes);

void fl_window_load(const fl_window *window, fl_plane part, fl_plane whole, int sample_bytes);
void fl_window_store(const fl_window *window, fl_plane whole, fl_plane part, int sample_bytes);
