/* Integral images: entry x, y is the sum of all samples up to and including x and y, so that any window's sum
 * takes four looks. Entries are 32 bits for 8-bit samples and 64 for deeper ones. They may wrap, which does
 * no harm while a window's own sum fits. Valid as C17 and as CUDA. */
#pragma once

#include "backend/backend.h"
#include "base/picture.h"

FL_BEGIN_C

/* A window reaches this far from its pixel. Where that is past the edge, the border repeats. */
typedef struct {
    int left, right, up, down;
} fl_reach;

/* `bytes` is always a sample's size: 1 or 2. */
FL_PIXEL_FN uint64_t fl_load_sum(const void *sums, int x, int bytes)
{
    return bytes == 1 ? ((const uint32_t *)sums)[x] : ((const uint64_t *)sums)[x];
}

FL_PIXEL_FN void fl_store_sum(void *sums, int x, int bytes, uint64_t sum)
{
    if (bytes == 1)
        ((uint32_t *)sums)[x] = (uint32_t)sum;
    else
        ((uint64_t *)sums)[x] = sum;
}

/* Where the border repeats, the integral goes on in a straight line. */
FL_PIXEL_FN uint64_t fl_integral_along(const void *row, int width, int x, int bytes)
{
    const int inside = fl_clamp(x, 0, width - 1);
    const uint64_t sum = fl_load_sum(row, inside, bytes);
    if (x == inside)
        return sum;
    return sum + (uint64_t)(x - inside) * (sum - (inside ? fl_load_sum(row, inside - 1, bytes) : 0));
}

FL_PIXEL_FN uint64_t fl_integral_at(fl_plane integral, int x, int y, int bytes)
{
    const int inside = fl_clamp(y, 0, integral.height - 1);
    const uint64_t sum = fl_integral_along(fl_row(integral, inside), integral.width, x, bytes);
    if (y == inside)
        return sum;
    const uint64_t before =
        inside ? fl_integral_along(fl_row(integral, inside - 1), integral.width, x, bytes) : 0;
    return sum + (uint64_t)(y - inside) * (sum - before);
}

FL_PIXEL_FN uint64_t fl_window_sum(fl_plane integral, int x, int y, fl_reach reach, int bytes)
{
    const int left = x - reach.left - 1, right = x + reach.right, top = y - reach.up - 1,
              bottom = y + reach.down;
    uint64_t sum;
    if (left >= 0 && right < integral.width && top >= 0 && bottom < integral.height) {
        const uint8_t *above = fl_row(integral, top), *below = fl_row(integral, bottom);
        sum = fl_load_sum(below, right, bytes) - fl_load_sum(below, left, bytes) -
              fl_load_sum(above, right, bytes) + fl_load_sum(above, left, bytes);
    } else {
        sum = fl_integral_at(integral, right, bottom, bytes) - fl_integral_at(integral, left, bottom, bytes) -
              fl_integral_at(integral, right, top, bytes) + fl_integral_at(integral, left, top, bytes);
    }
    return bytes == 1 ? (uint32_t)sum : sum;
}

enum { FL_INTEGRAL_STRIP = 8 }; /* The rows that one CUDA block sums. */

size_t fl_integral_scratch(int width, int height, int bytes, fl_backend_kind backend);

/* `integral` is laid out by fl_plane_in, and CUDA writes into its padding. */
void fl_integral_cpu(fl_plane integral, fl_plane in, int bytes, void *scratch);
void fl_integral_cuda(fl_stream *stream, fl_plane integral, fl_plane in, int bytes, void *scratch);

/* Two planes of bytes in hardly more time than one. Each pair is laid out by fl_plane_in; `scratch` is
 * doubled. */
void fl_integral_pair_cuda(fl_stream *stream, const fl_plane integrals[2], const fl_plane in[2],
                           void *scratch);

/* The CPU's fl_window_sum for a whole row, at a cost that the edges do not raise. `sums` is aligned like a
 * plane's row, and holds fl_window_sums_bytes. */
void fl_window_sums(void *sums, fl_plane integral, int y, fl_reach reach, int bytes);
size_t fl_window_sums_bytes(int width, fl_reach reach, int bytes);

FL_END_C
