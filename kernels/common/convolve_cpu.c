/* Each band filters rows across into a ring of 2r + 1 rows, which stays in the cache, and sums down from it.
 */
#include "common/convolve.h"

#include <string.h>

#include "backend/parallel.h"

/* Sums for this many samples stay in vector registers while the taps go by. Divides the scratch rows. */
enum { BLOCK = 32 };

typedef struct {
    const fl_convolution *convolution;
    fl_plane in, out;
    int depth;
    uint8_t *scratch;
} walk;

static int band_count(const fl_convolution *convolution, fl_plane shape)
{
    return fl_band_count(shape.width, shape.height, 2 * convolution->down.radius);
}

static size_t padded_row_bytes(const fl_convolution *convolution, int width, int depth)
{
    return fl_convolve_pitch(width + BLOCK + 2 * convolution->across.radius, depth);
}

static size_t band_bytes(const fl_convolution *convolution, int width, int depth)
{
    return padded_row_bytes(convolution, width, depth) +
           (size_t)fl_convolve_pitch(width, depth) * (2 * convolution->down.radius + 1);
}

size_t fl_convolve_cpu_scratch(const fl_convolution *convolution, fl_plane shape, int depth)
{
    return band_count(convolution, shape) * band_bytes(convolution, shape.width, depth);
}

/* lines[k] holds the samples at distance k from the centre, for k from -radius to radius. */
FL_PIXEL_FN void sum_fixed(uint32_t *restrict sums, const uint16_t *const *lines, int x, const fl_taps *taps)
{
    for (int i = 0; i < BLOCK; i++)
        sums[i] = (uint32_t)taps->fixed[0] * lines[0][x + i];
    for (int k = taps->radius; k >= 1; k--) {
        const uint16_t *before = lines[-k] + x, *after = lines[k] + x, weight = taps->fixed[k];
        for (int i = 0; i < BLOCK; i++)
            sums[i] += (uint32_t)weight * (uint16_t)(before[i] + after[i]);
    }
}

FL_PIXEL_FN void sum_real(float *restrict sums, const float *const *lines, int x, const fl_taps *taps)
{
    for (int i = 0; i < BLOCK; i++)
        sums[i] = 0;
    for (int k = taps->radius; k >= 1; k--) {
        const float *before = lines[-k] + x, *after = lines[k] + x, weight = taps->real[k];
        for (int i = 0; i < BLOCK; i++)
            sums[i] += weight * (before[i] + after[i]);
    }
    for (int i = 0; i < BLOCK; i++)
        sums[i] += taps->real[0] * lines[0][x + i];
}

FL_VECTORISED static void across_fixed(uint16_t *restrict out, const uint8_t *restrict in, int width,
                                       const fl_taps *taps, uint16_t *restrict padded)
{
    const int radius = taps->radius;
    const uint16_t *lines[2 * FL_MAX_RADIUS + 1];
    for (int k = 0; k <= 2 * radius; k++)
        lines[k] = padded + k;
    for (int x = 0; x < radius; x++)
        padded[x] = in[0];
    for (int x = 0; x < width; x++)
        padded[radius + x] = in[x];
    for (int x = width; x < width + radius + BLOCK; x++)
        padded[radius + x] = in[width - 1];

    for (int x = 0; x < width; x += BLOCK) {
        uint32_t sums[BLOCK];
        sum_fixed(sums, lines + radius, x, taps);
        for (int i = 0; i < BLOCK; i++)
            out[x + i] = (uint16_t)fl_round_shift(sums[i], FL_ACROSS_SHIFT);
    }
}

FL_VECTORISED static void across_real(float *restrict out, const uint16_t *restrict in, int width,
                                      const fl_taps *taps, float *restrict padded)
{
    const int radius = taps->radius;
    const float *lines[2 * FL_MAX_RADIUS + 1];
    for (int k = 0; k <= 2 * radius; k++)
        lines[k] = padded + k;
    for (int x = 0; x < radius; x++)
        padded[x] = in[0];
    for (int x = 0; x < width; x++)
        padded[radius + x] = in[x];
    for (int x = width; x < width + radius + BLOCK; x++)
        padded[radius + x] = in[width - 1];

    for (int x = 0; x < width; x += BLOCK) {
        float sums[BLOCK];
        sum_real(sums, lines + radius, x, taps);
        memcpy(out + x, sums, sizeof sums);
    }
}

/* The passes down write whole blocks, so they write to scratch. */
FL_VECTORISED static void down_fixed(uint8_t *restrict out, const uint16_t *const *lines, int width,
                                     const fl_taps *taps)
{
    for (int x = 0; x < width; x += BLOCK) {
        uint32_t sums[BLOCK];
        sum_fixed(sums, lines, x, taps);
        for (int i = 0; i < BLOCK; i++)
            out[x + i] = (uint8_t)fl_round_shift(sums[i], FL_DOWN_SHIFT);
    }
}

FL_VECTORISED static void down_real(uint16_t *restrict out, const float *const *lines, int width,
                                    const fl_taps *taps, int white)
{
    for (int x = 0; x < width; x += BLOCK) {
        float sums[BLOCK];
        sum_real(sums, lines, x, taps);
        for (int i = 0; i < BLOCK; i++)
            out[x + i] = (uint16_t)fl_round_level(sums[i], white);
    }
}

static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_taps *across = &w->convolution->across, *down = &w->convolution->down;
    const int width = w->in.width, last_row = w->in.height - 1, radius = down->radius;
    uint8_t *spare_row = w->scratch + band.index * band_bytes(w->convolution, width, w->depth);
    const fl_plane ring = { spare_row + padded_row_bytes(w->convolution, width, w->depth),
                            fl_convolve_pitch(width, w->depth), width, 2 * radius + 1 };

    int next_row = fl_max(band.top - radius, 0);
    for (int y = band.top; y < band.bottom; y++) {
        for (; next_row <= fl_min(y + radius, last_row); next_row++) {
            void *line = fl_row(ring, next_row % ring.height);
            if (w->depth == 8)
                across_fixed(line, fl_row(w->in, next_row), width, across, (void *)spare_row);
            else
                across_real(line, fl_row16(w->in, next_row), width, across, (void *)spare_row);
        }
        union {
            const uint16_t *fixed[2 * FL_MAX_RADIUS + 1];
            const float *real[2 * FL_MAX_RADIUS + 1];
        } lines;
        for (int k = -radius; k <= radius; k++)
            lines.fixed[radius + k] = fl_row16(ring, fl_clamp(y + k, 0, last_row) % ring.height);
        if (w->depth == 8)
            down_fixed(spare_row, lines.fixed + radius, width, down);
        else
            down_real((void *)spare_row, lines.real + radius, width, down, (1 << w->depth) - 1);
        memcpy(fl_row(w->out, y), spare_row, (size_t)width * (w->depth == 8 ? 1 : 2));
    }
}

void fl_convolve_cpu(const fl_convolution *convolution, const fl_plane_set *planes, void *scratch)
{
    for (int p = 0; p < planes->count; p++) {
        const walk w = { convolution, planes->in[p], planes->out[p], planes->depth, scratch };
        fl_for_bands(w.in.height, band_count(convolution, w.in), walk_band, &w);
    }
}
