#include "filters/rotate/rotate.h"

#include "backend/parallel.h"

/* A steep angle crosses many rows of the input; in a strip this wide, the next row finds them in the cache.
 */
enum { STRIP = 256 };

typedef struct {
    fl_plane out, in;
    fl_rotation rotation;
    int bytes;
} walk;

FL_PIXEL_FN void rotate_rows(walk w, fl_band band, int bytes)
{
    for (int left = 0; left < w.out.width; left += STRIP) {
        const int right = fl_min(left + STRIP, w.out.width);
        for (int y = band.top; y < band.bottom; y++)
            for (int x = left; x < right; x++)
                fl_store(fl_row(w.out, y), x, bytes, fl_rotated_sample(&w.rotation, w.in, x, y, bytes));
    }
}

static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    if (w->bytes == 1)
        rotate_rows(*w, band, 1);
    else
        rotate_rows(*w, band, 2);
}

void fl_rotate_cpu(const fl_work *work, const fl_rotations *rotations)
{
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        if (out.data)
            fl_for_bands(
                out.height, fl_band_count(out.width, out.height, 1), walk_band,
                &(walk){ out, work->in.planes[p], rotations->planes[p], fl_sample_bytes(&work->in.format) });
    }
}
