#include "filters/tonemap/tonemap.h"

FL_PIXEL_FN void map_all(fl_colour_batch *restrict batch, const fl_tone_curves *restrict curves,
                         fl_gamut gamut, bool is_hlg)
{
    for (int i = 0; i < batch->count; i++)
        fl_batch_set(batch, i, fl_tonemap_pixel(curves, &gamut, is_hlg, fl_batch_get(batch, i)));
}

FL_VECTORISED static void map_batch(const fl_work *work, fl_colour_batch *batch)
{
    const fl_tonemap_planned *planned = work->planned;
    if (planned->is_hlg)
        map_all(batch, work->state, planned->gamut, true);
    else
        map_all(batch, work->state, planned->gamut, false);
}

void fl_tonemap_cpu(const fl_work *work)
{
    fl_recolour_cpu(work, &((const fl_tonemap_planned *)work->planned)->how, map_batch);
}
