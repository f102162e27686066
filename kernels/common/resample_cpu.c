/* Each output row is summed down into a line that stays in the cache, and then across. */
#include "common/resample.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "backend/parallel.h"

typedef struct {
    const fl_resampler *resampler;
    const void *tables;
    fl_plane out, in;
    int depth;
    void *scratch;
} walk;

static int band_count(const fl_resampler *resampler)
{
    return fl_band_count(fl_max(resampler->across.from, resampler->across.to), resampler->down.to, 1);
}

/* A last group of taps may reach past the row, with weights of zero. */
static int line_length(const fl_resampler *resampler)
{
    return resampler->across.from + FL_TAP_GROUP;
}

size_t fl_resample_scratch(const fl_resampler *resampler, int depth, fl_backend_kind backend)
{
    if (backend == FL_BACKEND_CPU)
        return fl_plane_size(line_length(resampler), 2 * band_count(resampler), sizeof(int32_t));
    return fl_plane_size(resampler->across.from, resampler->down.to, depth == 8 ? 2 : 4);
}

FL_PIXEL_FN void sum_down(int32_t *restrict sums, const walk *w, int y, int bytes)
{
    const fl_axis down = w->resampler->down;
    const int16_t *weights = fl_axis_weights(down, w->tables, y);
    const int first = fl_axis_firsts(down, w->tables)[y], width = w->in.width;
    memset(sums, 0, line_length(w->resampler) * sizeof *sums);
    /* Two rows at a time. An odd count ends with a weight from the padding. */
    for (int k = 0; k < down.taps; k += 2) {
        const uint8_t *upper = fl_row(w->in, first + k),
                      *lower = fl_row(w->in, first + fl_min(k + 1, down.taps - 1));
        const int16_t upper_weight = weights[k], lower_weight = weights[k + 1];
        for (int x = 0; x < width; x++)
            sums[x] += upper_weight * fl_load(upper, x, bytes) + lower_weight * fl_load(lower, x, bytes);
    }
}

#ifdef __SSE2__
// NOLINTBEGIN(portability-simd-intrinsics): the plain loop serves every other processor.
/* One output's sum, still spread over four lanes. */
FL_PIXEL_FN __m128i sum_groups(const int16_t *samples, const int16_t *weights, int stride)
{
    __m128i sums = _mm_setzero_si128();
    for (int k = 0; k < stride; k += FL_TAP_GROUP)
        sums = _mm_add_epi32(sums, _mm_madd_epi16(_mm_loadu_si128((const __m128i *)(samples + k)),
                                                  _mm_loadu_si128((const __m128i *)(weights + k))));
    return sums;
}

/* Compilers add each output's lanes up alone, which takes several times as long as its products. Returns how
 * many outputs it has made. */
FL_PIXEL_FN int sum_across_in_fours(uint8_t *out, const int16_t *line, const walk *w, int stride)
{
    const fl_axis across = w->resampler->across;
    const int *firsts = fl_axis_firsts(across, w->tables),
              shift = FL_WEIGHT_BITS + fl_between_fraction_bits(8);
    const int16_t *weights = fl_axis_weights(across, w->tables, 0);
    int x = 0;
    for (; x + 4 <= across.to; x += 4) {
        __m128i own[4], halves[2];
        for (int i = 0; i < 4; i++, weights += stride)
            own[i] = sum_groups(line + firsts[x + i], weights, stride);
        for (int i = 0; i < 2; i++)
            halves[i] = _mm_add_epi32(_mm_unpacklo_epi32(own[2 * i], own[2 * i + 1]),
                                      _mm_unpackhi_epi32(own[2 * i], own[2 * i + 1]));
        const __m128i sums =
            _mm_add_epi32(_mm_unpacklo_epi64(halves[0], halves[1]), _mm_unpackhi_epi64(halves[0], halves[1]));
        const __m128i levels = _mm_srai_epi32(_mm_add_epi32(sums, _mm_set1_epi32(1 << (shift - 1))), shift);
        const __m128i words = _mm_packs_epi32(levels, levels);
        const int32_t four = _mm_cvtsi128_si32(_mm_packus_epi16(words, words));
        memcpy(out + x, &four, sizeof four);
    }
    return x;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

FL_PIXEL_FN void resample_row(const walk *w, int y, fl_plane lines, int bytes)
{
    const fl_axis across = w->resampler->across;
    const int depth = bytes == 1 ? 8 : w->depth, *firsts = fl_axis_firsts(across, w->tables);
    int32_t *restrict wide = (int32_t *)fl_row(lines, 0);
    int16_t *restrict narrow = (int16_t *)fl_row(lines, 1);
    uint8_t *restrict out = fl_row(w->out, y);
    sum_down(wide, w, y, bytes);
    for (int x = 0; x < lines.width; x++) {
        if (bytes == 1)
            narrow[x] = (int16_t)fl_end_down(wide[x], depth);
        else
            wide[x] = fl_end_down(wide[x], depth);
    }
    int done = 0;
#ifdef __SSE2__
    if (bytes == 1)
        done = across.stride == FL_TAP_GROUP ? sum_across_in_fours(out, narrow, w, FL_TAP_GROUP)
                                             : sum_across_in_fours(out, narrow, w, across.stride);
#endif
    const int16_t *weights = fl_axis_weights(across, w->tables, done);
    for (int x = done; x < across.to; x++) {
        int sum = 0;
        for (int from = firsts[x]; from < firsts[x] + across.stride;
             from += FL_TAP_GROUP, weights += FL_TAP_GROUP) {
#pragma GCC unroll 1 /* Unrolled, it would no longer be seen as a dot product. */
            for (int k = 0; k < FL_TAP_GROUP; k++)
                sum += weights[k] * (bytes == 1 ? narrow[from + k] : wide[from + k]);
        }
        fl_store(out, x, bytes, fl_end_across(sum, depth));
    }
}

FL_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const walk *w = context;
    const fl_plane lines = fl_plane_in(w->scratch, band.index, line_length(w->resampler), 2, sizeof(int32_t));
    for (int y = band.top; y < band.bottom; y++) {
        if (w->depth == 8)
            resample_row(w, y, lines, 1);
        else
            resample_row(w, y, lines, 2);
    }
}

void fl_resample_cpu(const fl_resampler *resampler, const void *tables, fl_plane out, fl_plane in, int depth,
                     void *scratch)
{
    fl_for_bands(out.height, band_count(resampler), walk_band,
                 &(walk){ resampler, tables, out, in, depth, scratch });
}
