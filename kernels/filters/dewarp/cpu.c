#include "filters/dewarp/dewarp.h"

#include "backend/parallel.h"

typedef struct {
    fl_plane out, in;
    fl_dewarp_plane map;
    void *state;
    int bytes;
} walk;

/* Row by row, as the map is stored: it is several times as large as the picture. */
static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    for (int y = band.top; y < band.bottom; y++)
        for (int x = 0; x < w->out.width; x += FL_WARP_STRIP)
            fl_warp_cpu(fl_row(w->out, y) + (size_t)x * w->bytes, w->in, fl_map_row(w->map, w->state, y) + x,
                        fl_min(w->out.width - x, FL_WARP_STRIP), w->map.outside, w->bytes);
}

void fl_dewarp_cpu(const fl_work *work)
{
    const fl_dewarping *maps = work->planned;
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const walk w = { work->out.planes[p], work->in.planes[p], maps->planes[p], work->state,
                         fl_sample_bytes(&work->in.format) };
        if (w.out.data)
            fl_for_bands(w.out.height, fl_band_count(w.out.width, w.out.height, 1), walk_band, &w);
    }
}
