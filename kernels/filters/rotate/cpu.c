#include "filters/rotate/rotate.h"

#include "backend/parallel.h"

typedef struct {
    fl_plane out, in;
    fl_rotation rotation;
    int bytes;
} walk;

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const walk w = *(const walk *)context;
    fl_warp_place places[FL_WARP_STRIP];
    for (int left = 0; left < w.out.width; left += FL_WARP_STRIP) {
        const int count = fl_min(w.out.width - left, FL_WARP_STRIP);
        for (int y = band.top; y < band.bottom; y++) {
            for (int i = 0; i < count; i++)
                places[i] = fl_rotated_place(&w.rotation, w.in, left + i, y);
            fl_warp_cpu(fl_row(w.out, y) + (size_t)left * w.bytes, w.in, places, count, w.rotation.outside,
                        w.bytes);
        }
    }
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
