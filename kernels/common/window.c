#include "common/window.h"

#include "backend/parallel.h"

enum { CELLS = FL_WINDOW_WIDTH * (FL_WINDOW_HEIGHT + 2) };

typedef struct {
    int width, height, halo;
    uint8_t *scratch;
    size_t cell_bytes;
    void (*work)(const void *context, const fl_window *window);
    const void *context;
} walk;

/* One direction of a window. */
typedef struct {
    int start, length, skipped, kept;
} extent;

static int window_count(int size, int most, int halo)
{
    return fl_max(fl_divide_up(size - 2 * halo, most - 2 * halo), 1);
}

/* The plane's own edges spoil nothing. */
static extent extent_at(int index, int size, int most, int halo)
{
    const int start = index * (most - 2 * halo), length = fl_min(most, size - start);
    const int skipped = index ? halo : 0;
    return (extent){ start, length, skipped, length - skipped - (start + length < size ? halo : 0) };
}

static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    const int across = window_count(w->width, FL_WINDOW_WIDTH, w->halo);
    for (int i = band.top; i < band.bottom; i++) {
        const extent x = extent_at(i % across, w->width, FL_WINDOW_WIDTH, w->halo),
                     y = extent_at(i / across, w->height, FL_WINDOW_HEIGHT, w->halo);
        w->work(w->context, &(fl_window){ { x.start, y.start, x.length, y.length },
                                          { x.skipped, y.skipped, x.kept, y.kept },
                                          w->scratch + band.index * w->cell_bytes * CELLS });
    }
}

size_t fl_windows_scratch(int width, int height, size_t cell_bytes)
{
    return fl_band_count(width, height, 1) * cell_bytes * CELLS;
}

void fl_for_windows(int width, int height, int steps, void *scratch, size_t cell_bytes,
                    void (*work)(const void *context, const fl_window *window), const void *context)
{
    const int count =
        window_count(width, FL_WINDOW_WIDTH, steps) * window_count(height, FL_WINDOW_HEIGHT, steps);
    fl_for_bands(count, fl_min(fl_band_count(width, height, 1), count), walk_band,
                 &(walk){ width, height, steps, scratch, cell_bytes, work, context });
}

fl_plane fl_window_plane(const fl_window *window, int index, int sample_bytes)
{
    const int pitch = FL_WINDOW_WIDTH * sample_bytes;
    return (fl_plane){ (uint8_t *)window->scratch + (size_t)index * CELLS * sample_bytes + pitch, pitch,
                       window->whole.width, window->whole.height };
}

void fl_window_load(const fl_window *window, fl_plane part, fl_plane whole, int sample_bytes)
{
    fl_plane_copy_rect(part, 0, 0, whole, window->whole, sample_bytes);
}

void fl_window_store(const fl_window *window, fl_plane whole, fl_plane part, int sample_bytes)
{
    fl_plane_copy_rect(whole, window->whole.x + window->middle.x, window->whole.y + window->middle.y, part,
                       window->middle, sample_bytes);
}
