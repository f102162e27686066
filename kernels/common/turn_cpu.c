#include "common/turn.h"

#include <string.h>

#include "backend/parallel.h"

enum { TILE = 64 };

typedef struct {
    fl_plane out, in;
    fl_turn turn;
    int bytes;
} walk;

FL_PIXEL_FN void mirror_row(const walk *w, int y, int bytes)
{
    const int width = w->in.width;
    const uint8_t *restrict in = fl_row(w->in, fl_mirror_if(w->turn.mirrors_y, y, w->in.height));
    uint8_t *restrict out = fl_row(w->out, y);
    if (!w->turn.mirrors_x) {
        memcpy(out, in, (size_t)width * bytes);
        return;
    }
    for (int x = 0; x < width; x++)
        fl_store(out, x, bytes, fl_load(in, width - 1 - x, bytes));
}

/* Through a copy, since the rows of a picture are so far apart that a column's cache lines evict each other.
 */
FL_PIXEL_FN void transpose_tile(const walk *w, fl_rect part, int bytes)
{
    uint16_t tile[TILE][TILE];
    const fl_plane in = w->in, out = w->out;
    const fl_turn turn = w->turn;
    const int left = turn.mirrors_x ? in.width - part.y - part.height : part.y;
    for (int x = 0; x < part.width; x++)
        memcpy(tile[x], fl_row(in, fl_mirror_if(turn.mirrors_y, part.x + x, in.height)) + left * bytes,
               (size_t)part.height * bytes);
    for (int y = 0; y < part.height; y++) {
        const int column = fl_mirror_if(turn.mirrors_x, y, part.height);
        uint8_t *restrict row = fl_row(out, part.y + y) + part.x * bytes;
#pragma GCC unroll 8
        for (int x = 0; x < part.width; x++)
            fl_store(row, x, bytes, fl_load((const uint8_t *)tile[x], column, bytes));
    }
}

FL_PIXEL_FN void turn_rows(const walk *w, fl_band band, int bytes)
{
    if (!w->turn.swaps) {
        for (int y = band.top; y < band.bottom; y++)
            mirror_row(w, y, bytes);
        return;
    }
    for (int y = band.top; y < band.bottom; y += TILE)
        for (int x = 0; x < w->out.width; x += TILE)
            transpose_tile(
                w, (fl_rect){ x, y, fl_min(TILE, w->out.width - x), fl_min(TILE, band.bottom - y) }, bytes);
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    if (w->bytes == 1)
        turn_rows(w, band, 1);
    else
        turn_rows(w, band, 2);
}

void fl_turn_planes_cpu(const fl_picture *out, const fl_picture *in, fl_turn turn)
{
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane to = out->planes[p];
        if (to.data)
            fl_for_bands(to.height, fl_band_count(to.width, to.height, turn.swaps ? TILE : 1), walk_band,
                         &(walk){ to, in->planes[p], turn, fl_sample_bytes(&in->format) });
    }
}
