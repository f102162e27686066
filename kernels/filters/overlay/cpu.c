#include "filters/overlay/overlay.h"

#include "backend/parallel.h"

typedef struct {
    const fl_work *work;
    int plane;
} walk;

FL_PIXEL_FN void blend_row(const fl_work *work, int p, int y, int bytes)
{
    const fl_sticker *sticker = work->planned;
    const fl_format *format = &work->in.format;
    const fl_rect box = sticker->planes[p].box;
    const fl_dab *restrict dabs = fl_dab_at(&sticker->planes[p], work->state, box.x, y);
    uint8_t *restrict out = fl_row(work->out.planes[p], y) + (size_t)box.x * bytes;
    const int count = fl_min(box.width, work->out.planes[p].width - box.x), white = fl_white(format);
    const float unit = sticker->level_unit;
    if (format->has_alpha && p < fl_colour_count(format)) {
        for (int i = 0; i < count; i++)
            if (dabs[i].opacity)
                fl_store(out, i, bytes,
                         fl_overlay_sample_with_alpha(&work->in, p, box.x + i, y, fl_load(out, i, bytes),
                                                      fl_dab_layer(dabs[i].level, dabs[i].opacity, unit),
                                                      bytes));
        return;
    }
    for (int i = 0; i < count; i++)
        fl_store(out, i, bytes,
                 fl_overlay_sample(fl_load(out, i, bytes), fl_dab_layer(dabs[i].level, dabs[i].opacity, unit),
                                   white));
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const fl_work *work = ((const walk *)context)->work;
    const int p = ((const walk *)context)->plane, bytes = fl_sample_bytes(&work->in.format);
    const fl_rect box = ((const fl_sticker *)work->planned)->planes[p].box;
    const fl_plane out = work->out.planes[p];
    for (int y = band.top; y < band.bottom; y++) {
        fl_plane_copy_rect(out, 0, y, work->in.planes[p], (fl_rect){ 0, y, out.width, 1 }, bytes);
        if (y >= box.y && y < box.y + box.height)
            bytes == 1 ? blend_row(work, p, y, 1) : blend_row(work, p, y, 2);
    }
}

void fl_overlay_cpu(const fl_work *work)
{
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        if (out.data)
            fl_for_bands(out.height, fl_band_count(out.width, out.height, 1), walk_band, &(walk){ work, p });
    }
}
