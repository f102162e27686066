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

/* Sums of 32 bits, held in lanes of 16, since widening would cost more than the products do. Each sum is
 * 65536 high + 256 middle, and less than 256 more. */
typedef struct {
    uint16_t high[BLOCK], middle[BLOCK];
} split_sums;

/* lines[k] holds the samples at distance k from the centre, for k from -radius to radius. */
FL_PIXEL_FN void sum_fixed(split_sums *restrict sums, const uint16_t *const *lines, int x,
                           const fl_taps *taps)
{
    uint16_t low[BLOCK]; /* Wraps, which `middle` makes up for. */
    const uint16_t *centre = lines[0] + x;
    for (int i = 0; i < BLOCK; i++) {
        low[i] = (uint16_t)((uint32_t)taps->fixed[0] * centre[i]);
        sums->high[i] = (uint16_t)((uint32_t)taps->fixed[0] * centre[i] >> 16);
        sums->middle[i] = low[i] >> 8;
    }
    for (int k = taps->radius; k >= 1; k--) {
        const uint16_t *before = lines[-k] + x, *after = lines[k] + x, weight = taps->fixed[k];
        for (int i = 0; i < BLOCK; i++) {
            const uint16_t pair = before[i] + after[i], product = (uint16_t)((uint32_t)weight * pair);
            sums->high[i] += (uint16_t)((uint32_t)weight * pair >> 16);
            sums->middle[i] += product >> 8;
            low[i] += product;
        }
    }
    for (int i = 0; i < BLOCK; i++)
        sums->middle[i] += (uint16_t)(low[i] - (sums->middle[i] << 8)) >> 8;
}

/* As fl_round_shift, for a shift of 9 or more and a result that fits 16 bits. */
FL_PIXEL_FN uint16_t round_split(const split_sums *sums, int i, int shift)
{
    if (shift > 16)
        return (uint16_t)(sums->high[i] + (sums->middle[i] >> 8) + (1 << (shift - 17))) >> (shift - 16);
    return (sums->high[i] << (16 - shift)) +
           ((uint16_t)(sums->middle[i] + (1 << (shift - 9))) >> (shift - 8));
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

FL_WIDELY_VECTORISED static void across_fixed(uint16_t *restrict out, const uint8_t *restrict in, int width,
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
        split_sums sums;
        sum_fixed(&sums, lines + radius, x, taps);
        for (int i = 0; i < BLOCK; i++)
            out[x + i] = round_split(&sums, i, FL_ACROSS_SHIFT);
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
FL_WIDELY_VECTORISED static void down_fixed(uint8_t *restrict out, const uint16_t *const *lines, int width,
                                            const fl_taps *taps)
{
    for (int x = 0; x < width; x += BLOCK) {
        split_sums sums;
        sum_fixed(&sums, lines, x, taps);
        for (int i = 0; i < BLOCK; i++)
            out[x + i] = (uint8_t)round_split(&sums, i, FL_DOWN_SHIFT);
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

/* These two find the samples themselves in `row`, and replace them. */
FL_WIDELY_VECTORISED static void sharpen_fixed(uint8_t *restrict row, const uint16_t *const *lines, int width,
                                               const fl_taps *taps, int16_t sharpening)
{
    for (int x = 0; x < width; x += BLOCK) {
        split_sums sums;
        sum_fixed(&sums, lines, x, taps);
        for (int i = 0; i < BLOCK; i++)
            row[x + i] = (uint8_t)fl_unsharp_fixed(row[x + i], round_split(&sums, i, 16), sharpening);
    }
}

FL_VECTORISED static void sharpen_real(uint16_t *restrict row, const float *const *lines, int width,
                                       const fl_taps *taps, float sharpening, int white)
{
    for (int x = 0; x < width; x += BLOCK) {
        float sums[BLOCK];
        sum_real(sums, lines, x, taps);
        for (int i = 0; i < BLOCK; i++)
            row[x + i] = (uint16_t)fl_unsharp_real(row[x + i], sums[i], sharpening, white);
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
    const float sharpening = w->convolution->sharpening;
    const int white = (1 << w->depth) - 1;
    const size_t row_bytes = (size_t)width * (w->depth == 8 ? 1 : 2);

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
        if (sharpening != 0)
            memcpy(spare_row, fl_row(w->in, y), row_bytes);
        if (sharpening != 0 && w->depth == 8)
            sharpen_fixed(spare_row, lines.fixed + radius, width, down, fl_fixed_sharpening(sharpening));
        else if (sharpening != 0)
            sharpen_real((void *)spare_row, lines.real + radius, width, down, sharpening, white);
        else if (w->depth == 8)
            down_fixed(spare_row, lines.fixed + radius, width, down);
        else
            down_real((void *)spare_row, lines.real + radius, width, down, white);
        memcpy(fl_row(w->out, y), spare_row, row_bytes);
    }
}

void fl_convolve_cpu(const fl_convolution *convolution, const fl_plane_set *planes, void *scratch)
{
    for (int p = 0; p < planes->count; p++) {
        const walk w = { convolution, planes->in[p], planes->out[p], planes->depth, scratch };
        fl_for_bands(w.in.height, band_count(convolution, w.in), walk_band, &w);
    }
}
