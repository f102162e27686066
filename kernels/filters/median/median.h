/* The median of 3x3 comes from a network of comparisons. That of a larger rectangle is found bit by bit, from
 * the highest: a bit is set if no more than half of the samples lie below the level that it would give. */
#pragma once

#include "common/neighbours.h"

FL_BEGIN_C

enum { FL_MEDIAN_MOST_RADIUS = 15 };

/* On the GPU a value holds two samples, in 16 bits each. On the CPU it holds one, of `bytes` bytes: compared
 * at that size, more of them fit a vector. */
FL_PIXEL_FN int fl_median_lower(int a, int b, int bytes)
{
#ifdef __CUDA_ARCH__
    return __vminu2(a, b);
#else
    const uint8_t low_byte = (uint8_t)a < (uint8_t)b ? (uint8_t)a : (uint8_t)b;
    const uint16_t low_word = (uint16_t)a < (uint16_t)b ? (uint16_t)a : (uint16_t)b;
    return bytes == 1 ? low_byte : low_word;
#endif
}

FL_PIXEL_FN int fl_median_higher(int a, int b, int bytes)
{
#ifdef __CUDA_ARCH__
    return __vmaxu2(a, b);
#else
    const uint8_t high_byte = (uint8_t)a > (uint8_t)b ? (uint8_t)a : (uint8_t)b;
    const uint16_t high_word = (uint16_t)a > (uint16_t)b ? (uint16_t)a : (uint16_t)b;
    return bytes == 1 ? high_byte : high_word;
#endif
}

typedef struct {
    int low, middle, high;
} fl_sorted;

FL_PIXEL_FN fl_sorted fl_median_sort(int a, int b, int c, int bytes)
{
    const int low = fl_median_lower(a, b, bytes), high = fl_median_higher(a, b, bytes);
    const fl_sorted sorted = { fl_median_lower(low, c, bytes),
                               fl_median_higher(low, fl_median_lower(high, c, bytes), bytes),
                               fl_median_higher(high, c, bytes) };
    return sorted;
}

FL_PIXEL_FN int fl_median_of_nine(fl_sorted a, fl_sorted b, fl_sorted c, int bytes)
{
    const int low = fl_median_higher(fl_median_higher(a.low, b.low, bytes), c.low, bytes),
              middle = fl_median_sort(a.middle, b.middle, c.middle, bytes).middle,
              high = fl_median_lower(fl_median_lower(a.high, b.high, bytes), c.high, bytes);
    return fl_median_sort(low, middle, high, bytes).middle;
}

FL_PIXEL_FN bool fl_median_is_3x3(fl_radii radii)
{
    return radii.across == 1 && radii.down == 1;
}

/* How many of the sorted samples come before the median. */
FL_PIXEL_FN int fl_median_half(fl_radii radii)
{
    return (2 * radii.across + 1) * (2 * radii.down + 1) / 2;
}

/* `below` samples lie below `tried`, in which `bit` is set. */
FL_PIXEL_FN int fl_median_settle(int tried, int bit, int below, fl_radii radii)
{
    return below <= fl_median_half(radii) ? tried : tried ^ bit;
}

void fl_median_cpu(const fl_plane_set *planes, fl_radii radii, void *scratch);
void fl_median_cuda(fl_stream *stream, const fl_plane_set *planes, fl_radii radii);

FL_END_C
