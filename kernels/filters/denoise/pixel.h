/* What happens to one sample. At any depth, samples become values of 15 bits, so that their differences and
 * all that follows fit the CPU's 16-bit lanes. Valid as C17 and as CUDA. */
#pragma once

#include "base/picture.h"

/* Nothing overflows 16 bits, so the GPU may keep its whole registers. */
#ifdef __CUDACC__
typedef int fl_lane;
typedef unsigned fl_unsigned_lane;
#else
typedef int16_t fl_lane;
typedef uint16_t fl_unsigned_lane;
#endif

enum {
    FL_DENOISE_LEVEL = 128,      /* One level of 8 bits, as a value. */
    FL_DENOISE_WHOLE_GAIN = 128, /* A sample's gain is the new frame's share in its average. */
    FL_DENOISE_LEAST_GAIN = 10,
    FL_DENOISE_MOST_NOISE = 32, /* A deviation, in levels of 8 bits. */
};

/* How hard one plane of one frame is filtered. */
typedef struct {
    int16_t reach;       /* The most that a neighbour counts as differing. */
    int16_t most_change; /* Of a value, by everything together. */
    int16_t least_gain;
    uint16_t still; /* Up to here, motion is taken for noise. */
    uint16_t slope; /* The gain for each step of motion beyond, in 65536ths. */
} fl_denoise_limits;

FL_PIXEL_FN fl_lane fl_lane_min(fl_lane a, fl_lane b)
{
    return a < b ? a : b;
}

FL_PIXEL_FN fl_lane fl_lane_max(fl_lane a, fl_lane b)
{
    return a > b ? a : b;
}

FL_PIXEL_FN fl_lane fl_lane_within(fl_lane value, fl_lane bound)
{
    return fl_lane_min(fl_lane_max(value, -bound), bound);
}

/* `share` is in 32768ths. This form of rounding is a single instruction on a CPU. */
FL_PIXEL_FN fl_lane fl_lane_share(fl_lane value, fl_lane share)
{
    return ((value * share >> 14) + 1) >> 1;
}

FL_PIXEL_FN fl_lane fl_denoise_value(int sample, int depth)
{
    return fl_min(sample, (1 << depth) - 1) << (16 - depth) >> 1;
}

/* A sample of 16 bits keeps its own lowest bit. */
FL_PIXEL_FN int fl_denoise_sample(fl_lane value, int original, int depth)
{
    if (depth == 16)
        return 2 * value + (original & 1);
    return (value + (1 << (15 - depth) >> 1)) >> (15 - depth);
}

/* In sixteenths, which leaves room for fl_denoise_blur both ways. */
FL_PIXEL_FN fl_lane fl_denoise_change(fl_lane value, fl_lane average)
{
    return (fl_lane)(value >> 4) - (fl_lane)(average >> 4);
}

FL_PIXEL_FN fl_lane fl_denoise_blur(fl_lane before, fl_lane own, fl_lane after)
{
    return before + 2 * own + after;
}

/* Of a blurred change. A sample's motion is the sum of the nine around it. */
FL_PIXEL_FN fl_unsigned_lane fl_denoise_stir(fl_lane blurred)
{
    return fl_lane_max(blurred, -blurred) >> 3;
}

/* Four times what a 3x3 binomial blur adds to the middle value, once its neighbours are within reach. */
FL_PIXEL_FN fl_lane fl_denoise_pull(const fl_lane *above, const fl_lane *row, const fl_lane *below,
                                    fl_lane reach)
{
    const fl_lane own = row[0];
    const fl_lane sides = fl_lane_within(above[0] - own, reach) + fl_lane_within(below[0] - own, reach) +
                          fl_lane_within(row[-1] - own, reach) + fl_lane_within(row[1] - own, reach);
    const fl_lane corners = fl_lane_within(above[-1] - own, reach) + fl_lane_within(above[1] - own, reach) +
                            fl_lane_within(below[-1] - own, reach) + fl_lane_within(below[1] - own, reach);
    return (sides >> 1) + (corners >> 2);
}

/* Motion raises the gain at once. Then it falls about as 1/n does, so that what a walker has uncovered is a
 * plain mean of the frames since. */
FL_PIXEL_FN fl_lane fl_denoise_gain(fl_lane last, fl_unsigned_lane motion, fl_denoise_limits limits)
{
    const fl_unsigned_lane beyond = (motion > limits.still ? motion : limits.still) - limits.still;
    const fl_unsigned_lane asked = (uint32_t)beyond * limits.slope >> 16;
    const fl_lane raised = asked < FL_DENOISE_WHOLE_GAIN ? asked : (fl_unsigned_lane)FL_DENOISE_WHOLE_GAIN;
    const fl_lane fallen = last - 1 - ((fl_unsigned_lane)(last * last) >> 8);
    return fl_lane_min(fl_lane_max(fl_lane_max(raised, fallen), limits.least_gain), FL_DENOISE_WHOLE_GAIN);
}

/* The new average, which is also the result. The neighbours pull in full down to a gain of a third, and
 * then less, since the frames do the work. */
FL_PIXEL_FN fl_lane fl_denoise_average(fl_lane average, fl_lane value, fl_lane pull, fl_lane gain,
                                       fl_denoise_limits limits)
{
    const fl_lane gain_step = 32768 / FL_DENOISE_WHOLE_GAIN, quarter = 32768 / 4;
    const fl_lane smooth = value + fl_lane_share(pull, fl_lane_min(gain * (3 * gain_step / 4), quarter));
    const fl_lane mixed =
        smooth + fl_lane_share(average - smooth, (FL_DENOISE_WHOLE_GAIN - gain) * gain_step);
    return value + fl_lane_within(mixed - value, limits.most_change);
}
