#include "filters/skin/skin.h"

#include "backend/launch.cuh"

constexpr int SHARE = 4;

template <typename Sample> static __global__ void test_pixels(const __grid_constant__ fl_skin_search search)
{
    const fl_format *format = &search.in.format;
    const int left = fl_thread_x() * SHARE, y = fl_thread_y();
    if (left >= format->width || y >= format->height)
        return;
    fl_run<uint8_t, SHARE> luma, test = {};
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        const int x = fl_min(left + i, format->width - 1);
        const auto level = [&](int c) {
            return fl_row_of<Sample>(search.in.planes[c],
                                     y >> fl_shift_y(format, c))[x >> fl_shift_x(format, c)] >>
                   (format->depth - 8);
        };
        luma.at[i] = format->model == FL_RGB ? fl_luma_of_rgb(level(0), level(1), level(2)) : level(0);
        if (format->model != FL_GRAY)
            test.at[i] = format->model == FL_RGB ? fl_rgb_is_skin(level(0), level(1), level(2))
                                                 : fl_is_skin(level(1), level(2));
    }
    fl_store_run(search.samples[FL_SKIN_LUMA], left, y, luma);
    fl_store_run(search.samples[FL_SKIN_TEST], left, y, test);
}

static __global__ void judge_windows(const __grid_constant__ fl_skin_search search)
{
    const int x = fl_thread_x(), y = fl_thread_y();
    if (x >= search.mask.width || y >= search.mask.height)
        return;
    const int is_true = fl_window_is_skin(
        search.rule, fl_window_sum(search.integrals[FL_SKIN_LUMA], x, y, search.rule.reach, 1),
        fl_window_sum(search.integrals[FL_SKIN_TEST], x, y, search.rule.reach, 1));
    fl_row(search.mask, y)[x] = is_true;
    if (search.shown.data)
        fl_store(fl_row(search.shown, y), x, fl_sample_bytes(&search.in.format),
                 is_true * fl_white(&search.in.format));
}

void fl_skin_search_cuda(fl_stream *stream, const fl_skin_search *search)
{
    const int width = search->mask.width, height = search->mask.height;
    fl_launch_over(stream, search->in.format.depth == 8 ? test_pixels<uint8_t> : test_pixels<uint16_t>,
                   dim3(fl_divide_up(width, SHARE), height), *search);
    for (int i = 0; i < 2; i++)
        fl_integral_cuda(stream, search->integrals[i], search->samples[i], 1, search->scratch);
    fl_launch_over(stream, judge_windows, dim3(width, height), *search);
}
