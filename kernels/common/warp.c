#include "common/warp.h"

#include <string.h>

#include "common/colour.h"

int fl_warp_outside(const fl_format *format, int plane)
{
    return format->has_alpha ? 0 : fl_black_level(format, plane);
}

/* Only the loads go one by one, and each takes two neighbours. False if some places at an edge are still to
 * do. */
FL_PIXEL_FN bool warp_inside(uint8_t *restrict out, fl_plane in, const fl_warp_place *restrict places,
                             int count, int outside, int bytes)
{
    uint32_t offsets[FL_WARP_STRIP];
    uint16_t upper_pairs[2 * FL_WARP_STRIP], lower_pairs[2 * FL_WARP_STRIP];
    uint8_t *upper = (uint8_t *)upper_pairs, *lower = (uint8_t *)lower_pairs;
    int at_edge = 0;
    for (int i = 0; i < count; i++) {
        const int x = places[i].x, y = places[i].y;
        const uint32_t left = (x >> FL_WARP_BITS) - 1, top = (y >> FL_WARP_BITS) - 1;
        offsets[i] = fl_warp_is_inside(in, x, y) ? top * in.pitch + left * bytes : 0;
    }
    for (int i = 0; i < count; i++) {
        memcpy(upper + 2 * bytes * i, in.data + offsets[i], 2 * bytes);
        memcpy(lower + 2 * bytes * i, in.data + offsets[i] + in.pitch, 2 * bytes);
    }
    for (int i = 0; i < count; i++) {
        const int x = places[i].x, y = places[i].y;
        const int inside =
            -(int)fl_warp_is_inside(in, x, y); /* A mask: GCC would make a branch of a choice. */
        const int mixed = fl_warp_mix(x, y, fl_load(upper, 2 * i, bytes), fl_load(upper, 2 * i + 1, bytes),
                                      fl_load(lower, 2 * i, bytes), fl_load(lower, 2 * i + 1, bytes));
        fl_store(out, i, bytes, (mixed & inside) | (outside & ~inside));
        at_edge |= fl_min(x, y) & ~inside;
    }
    return !at_edge;
}

FL_PIXEL_FN void warp(uint8_t *out, fl_plane in, const fl_warp_place *places, int count, int outside,
                      int bytes)
{
    if (in.width > 1 && in.height > 1 && warp_inside(out, in, places, count, outside, bytes))
        return;
    for (int i = 0; i < count; i++)
        if (!fl_warp_is_inside(in, places[i].x, places[i].y))
            fl_store(out, i, bytes, fl_warp_sample(in, places[i], outside, bytes));
}

FL_VECTORISED void fl_warp_cpu(uint8_t *out, fl_plane in, const fl_warp_place *places, int count, int outside,
                               int bytes)
{
    if (bytes == 1)
        warp(out, in, places, count, outside, 1);
    else
        warp(out, in, places, count, outside, 2);
}
