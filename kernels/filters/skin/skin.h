/* Each pixel gives an 8-bit luma and a skin test. Their integral images give each window's sums, those give a
 * mask, and the mask gives regions. */
#pragma once

#include "common/colour.h"
#include "common/integral.h"
#include "common/paint.h"

FL_BEGIN_C

enum { FL_SKIN_LUMA, FL_SKIN_TEST };

typedef struct {
    fl_reach reach;
    uint32_t least_skin, least_luma, most_luma; /* A window's sums. */
} fl_skin_rule;

/* All in scratch, apart from the picture and `shown`. */
typedef struct {
    fl_picture in;
    fl_skin_rule rule;
    fl_plane samples[2], integrals[2], mask;
    fl_plane shown; /* The mask as a picture; NULL data if it is not wanted. */
    fl_regions *regions;
    void *scratch;
} fl_skin_search;

FL_PIXEL_FN int fl_is_skin(int cb, int cr)
{
    return (cb >= 77) & (cb <= 127) & (cr >= 133) & (cr <= 173);
}

/* JPEG's YCbCr, from 8 bits. */
FL_PIXEL_FN int fl_rgb_is_skin(int red, int green, int blue)
{
    const int luma = 299 * red + 587 * green + 114 * blue;
    return fl_is_skin((1000 * blue - luma + 1772 * 257 / 2) / 1772,
                      (1000 * red - luma + 1402 * 257 / 2) / 1402);
}

FL_PIXEL_FN int fl_window_is_skin(fl_skin_rule rule, uint32_t luma, uint32_t skin)
{
    return (skin >= rule.least_skin) & (luma >= rule.least_luma) & (luma <= rule.most_luma);
}

size_t fl_skin_cpu_scratch(int width, int height, fl_reach reach);
/* Both fill the mask, and `shown`. */
void fl_skin_search_cpu(const fl_skin_search *search);
void fl_skin_search_cuda(fl_stream *stream, const fl_skin_search *search);

FL_END_C
