#include "filters/skin/skin.h"

#include <string.h>

#include "backend/parallel.h"

size_t fl_skin_cpu_scratch(int width, int height, fl_reach reach)
{
    return 2 * fl_window_sums_bytes(width, reach, 1) * fl_band_count(width, height, 1);
}

FL_PIXEL_FN void test_row(const fl_skin_search *search, int y, int bytes)
{
    const fl_format *format = &search->in.format;
    const int width = format->width, extra = bytes == 1 ? 0 : format->depth - 8;
    uint8_t *restrict luma = fl_row(search->samples[FL_SKIN_LUMA], y), *restrict test = fl_row(
                                                                           search->samples[FL_SKIN_TEST], y);
    const uint8_t *rows[3] = { NULL };
    for (int c = 0; c < fl_colour_count(format); c++)
        rows[c] = fl_row(search->in.planes[c], y >> fl_shift_y(format, c));
    if (format->model == FL_RGB) {
        for (int x = 0; x < width; x++) {
            const int red = fl_load(rows[0], x, bytes) >> extra, green = fl_load(rows[1], x, bytes) >> extra,
                      blue = fl_load(rows[2], x, bytes) >> extra;
            luma[x] = (uint8_t)fl_luma_of_rgb(red, green, blue);
            test[x] = (uint8_t)fl_rgb_is_skin(red, green, blue);
        }
        return;
    }
    for (int x = 0; x < width; x++)
        luma[x] = (uint8_t)(fl_load(rows[0], x, bytes) >> extra);
    if (format->model == FL_GRAY) {
        memset(test, 0, width);
    } else if (format->chroma_shift_x) {
        /* At an odd width, the last pair ends in the row's padding. */
        for (int x = 0; x < (width + 1) / 2; x++, test += 2)
            test[0] = test[1] =
                (uint8_t)fl_is_skin(fl_load(rows[1], x, bytes) >> extra, fl_load(rows[2], x, bytes) >> extra);
    } else {
        for (int x = 0; x < width; x++)
            test[x] =
                (uint8_t)fl_is_skin(fl_load(rows[1], x, bytes) >> extra, fl_load(rows[2], x, bytes) >> extra);
    }
}

FL_VECTORISED static void test_band(const void *context, fl_band band)
{
    const fl_skin_search *search = context;
    for (int y = band.top; y < band.bottom; y++) {
        if (search->in.format.depth == 8)
            test_row(search, y, 1);
        else
            test_row(search, y, 2);
    }
}

FL_VECTORISED static void judge_band(const void *context, fl_band band)
{
    const fl_skin_search *search = context;
    const fl_skin_rule rule = search->rule;
    const int width = search->mask.width, white = fl_white(&search->in.format),
              bytes = fl_sample_bytes(&search->in.format);
    const size_t length = fl_window_sums_bytes(width, rule.reach, 1) / sizeof(uint32_t);
    uint32_t *luma = (uint32_t *)search->scratch + 2 * length * band.index, *skin = luma + length;
    for (int y = band.top; y < band.bottom; y++) {
        uint8_t *restrict mask = fl_row(search->mask, y);
        fl_window_sums(luma, search->integrals[FL_SKIN_LUMA], y, rule.reach, 1);
        fl_window_sums(skin, search->integrals[FL_SKIN_TEST], y, rule.reach, 1);
        for (int x = 0; x < width; x++)
            mask[x] = (uint8_t)fl_window_is_skin(rule, luma[x], skin[x]);
        const fl_plane shown = search->shown;
        for (int x = 0; shown.data && x < width; x++)
            fl_store(fl_row(shown, y), x, bytes, mask[x] * white);
    }
}

void fl_skin_search_cpu(const fl_skin_search *search)
{
    const int height = search->mask.height, bands = fl_band_count(search->mask.width, height, 1);
    fl_for_bands(height, bands, test_band, search);
    for (int i = 0; i < 2; i++)
        fl_integral_cpu(search->integrals[i], search->samples[i], 1, search->scratch);
    fl_for_bands(height, bands, judge_band, search);
}
