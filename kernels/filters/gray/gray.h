#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* Exact: the weights have three decimals, and 16-bit samples still fit. */
FL_PIXEL_FN uint32_t fl_gray_pixel(uint32_t red, uint32_t green, uint32_t blue)
{
    return (299 * red + 587 * green + 114 * blue + 500) / 1000;
}

void fl_gray_cpu(const fl_work *work);
void fl_gray_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
