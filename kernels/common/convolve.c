#include "common/convolve.h"

#include <math.h>

void fl_taps_gaussian(fl_taps *taps, double sigma)
{
    *taps = (fl_taps){ .radius = (int)ceil(3 * sigma) };
    double weights[FL_MAX_RADIUS + 1] = { 1 }, total = 1;
    for (int k = 1; k <= taps->radius; k++) {
        weights[k] = exp(-k * k / (2 * sigma * sigma));
        total += 2 * weights[k];
    }

    /* Rounding the running sum, not each weight, keeps the errors of a long tail from adding up. */
    double tail = 0;
    int fixed_tail = 0;
    for (int k = taps->radius; k >= 1; k--) {
        tail += weights[k] / total;
        const int rounded = fl_max((int)lround(tail * 65536), k == 1); /* The centre must fit 16 bits. */
        taps->fixed[k] = (uint16_t)(rounded - fixed_tail);
        taps->real[k] = (float)(weights[k] / total);
        fixed_tail = rounded;
    }
    taps->fixed[0] = (uint16_t)(65536 - 2 * fixed_tail);
    taps->real[0] = (float)(1 / total);
}

size_t fl_convolve_scratch(const fl_convolution *convolution, fl_plane shape, int depth,
                           fl_backend_kind backend)
{
    if (backend == FL_BACKEND_CPU)
        return fl_convolve_cpu_scratch(convolution, shape, depth);
    if (fl_convolve_is_fused(convolution, depth))
        return 0;
    return (size_t)fl_convolve_pitch(shape.width, depth) * shape.height;
}
