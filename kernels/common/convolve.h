/* Separable convolution with symmetric, positive taps that sum to one. Edges repeat the border sample.
 *
 * 8-bit planes use 16-bit weights and keep 7 bits of fraction between the passes; integer sums can be taken
 * in any order. Deeper planes use floats, which both back ends add from the outermost pair of taps inwards.
 */
#pragma once

#include "common/plane_set.h"

FL_BEGIN_C

enum { FL_MAX_RADIUS = 192, FL_ACROSS_SHIFT = 9, FL_DOWN_SHIFT = 23, FL_MOST_SHARPENING = 5 };

/* Index 0 is the centre. Weights past the radius are zero. */
typedef struct {
    int radius;
    uint16_t fixed[FL_MAX_RADIUS + 1]; /* In 65536ths. */
    float real[FL_MAX_RADIUS + 1];
} fl_taps;

typedef struct {
    fl_taps across, down;
    /* Unless 0, the result is not the blur but an unsharp mask: each sample moves away from its blur, by this
     * many times their difference. At most FL_MOST_SHARPENING. */
    float sharpening;
} fl_convolution;

FL_PIXEL_FN uint32_t fl_round_shift(uint32_t sum, int shift)
{
    return (sum + (1U << (shift - 1))) >> shift;
}

/* In 4096ths. */
FL_PIXEL_FN int16_t fl_fixed_sharpening(float sharpening)
{
    return (int16_t)(sharpening * 4096 + 0.5F);
}

/* `blurred` is in 128ths of a level. Each step fits 16 bits, which doubles the width of the CPU's vectors. */
FL_PIXEL_FN int fl_unsharp_fixed(int level, int blurred, int16_t sharpening)
{
    const int16_t detail = (int16_t)(128 * level - blurred);
    const int16_t eighths = (int16_t)(detail * sharpening >> 16);
    const int16_t sharpened = (int16_t)(level + ((int16_t)(eighths + 4) >> 3));
    return fl_clamp(sharpened, 0, 255);
}

FL_PIXEL_FN int fl_unsharp_real(int level, float blurred, float sharpening, int white)
{
    return fl_round_level((float)level + sharpening * ((float)level - blurred), white);
}

/* Radius ceil(3 sigma), which is at most FL_MAX_RADIUS. */
void fl_taps_gaussian(fl_taps *taps, double sigma);

size_t fl_convolve_scratch(const fl_convolution *convolution, fl_plane shape, int depth,
                           fl_backend_kind backend);
void fl_convolve_cpu(const fl_convolution *convolution, const fl_plane_set *planes, void *scratch);
void fl_convolve_cuda(fl_stream *stream, const fl_convolution *convolution, const fl_plane_set *planes,
                      void *scratch);

/* Up to this radius CUDA does both passes of an 8-bit plane in one kernel, with no scratch. */
enum { FL_FUSED_RADIUS = 12 };

FL_PIXEL_FN bool fl_convolve_is_fused(const fl_convolution *convolution, int depth)
{
    return depth == 8 && fl_max(convolution->across.radius, convolution->down.radius) <= FL_FUSED_RADIUS;
}

/* The rows between the two passes hold uint16_t or float. */
FL_PIXEL_FN int fl_convolve_pitch(int width, int depth)
{
    return (int)fl_round_up(width, 64) * (depth == 8 ? 2 : 4);
}

size_t fl_convolve_cpu_scratch(const fl_convolution *convolution, fl_plane shape, int depth);

FL_END_C
