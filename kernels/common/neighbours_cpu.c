/* Each band copies rows into a ring, which stays in the cache, and repeats their ends there. */
#include "common/neighbours.h"

#include <string.h>

#include "backend/parallel.h"

enum { MARGIN_BYTES = FL_MOST_REACH * sizeof(uint16_t) };

typedef struct {
    fl_plane in, out;
    fl_radii radii;
    int bytes;
    uint8_t *scratch;
    fl_row_maker *make;
    const void *context;
} walk;

static int whole_blocks(int width)
{
    return (int)fl_round_up(width, FL_ROW_BLOCK);
}

static int ring_pitch(int width, int bytes)
{
    return whole_blocks(width) * bytes + 2 * MARGIN_BYTES;
}

/* The ring, and one row for the result. */
static size_t band_bytes(int width, fl_radii radii, int bytes)
{
    return (size_t)ring_pitch(width, bytes) * (2 * radii.down + 2);
}

size_t fl_neighbours_scratch(fl_plane shape, fl_radii radii, int depth)
{
    return fl_band_count(shape.width, shape.height, 1) * band_bytes(shape.width, radii, depth > 8 ? 2 : 1);
}

FL_PIXEL_FN void pad_row(uint8_t *restrict to, const uint8_t *restrict from, int width, int reach, int bytes)
{
    const int first = fl_load(from, 0, bytes), last = fl_load(from, width - 1, bytes);
    for (int x = -reach; x < 0; x++)
        fl_store(to, x, bytes, first);
    memcpy(to, from, (size_t)width * bytes);
    for (int x = width; x < whole_blocks(width) + reach; x++)
        fl_store(to, x, bytes, last);
}

static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    const int width = w->in.width, last_row = w->in.height - 1, reach = w->radii.down;
    const fl_plane ring = { w->scratch + band.index * band_bytes(width, w->radii, w->bytes) + MARGIN_BYTES,
                            ring_pitch(width, w->bytes), width, 2 * reach + 1 };
    uint8_t *made = fl_row(ring, ring.height);

    int next_row = fl_max(band.top - reach, 0);
    for (int y = band.top; y < band.bottom; y++) {
        for (; next_row <= fl_min(y + reach, last_row); next_row++) {
            uint8_t *line = fl_row(ring, next_row % ring.height);
            if (w->bytes == 1)
                pad_row(line, fl_row(w->in, next_row), width, w->radii.across, 1);
            else
                pad_row(line, fl_row(w->in, next_row), width, w->radii.across, 2);
        }
        const uint8_t *lines[2 * FL_MOST_REACH + 1];
        for (int k = -reach; k <= reach; k++)
            lines[reach + k] = fl_row(ring, fl_clamp(y + k, 0, last_row) % ring.height);
        w->make(w->context, made, lines + reach, whole_blocks(width));
        memcpy(fl_row(w->out, y), made, (size_t)width * w->bytes);
    }
}

void fl_for_neighbours(const fl_plane_set *planes, fl_radii radii, void *scratch, fl_row_maker *make,
                       const void *context)
{
    for (int p = 0; p < planes->count; p++) {
        const walk w = { planes->in[p], planes->out[p], radii,  planes->depth > 8 ? 2 : 1,
                         scratch,       make,           context };
        fl_for_bands(w.in.height, fl_band_count(w.in.width, w.in.height, 1), walk_band, &w);
    }
}
