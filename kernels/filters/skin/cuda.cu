#include "filters/skin/skin.h"

#include "backend/launch.cuh"

constexpr int SHARE = 8, JUDGED_ROWS = 4;

/* The top 8 bits of a component, for each of a thread's pixels. */
template <typename Sample>
static __device__ __forceinline__ fl_run<uint8_t, SHARE> levels_of(const fl_picture &in, int component,
                                                                   int left, int y)
{
    const int row = y >> fl_shift_y(&in.format, component),
              spare_bits = sizeof(Sample) == 1 ? 0 : in.format.depth - 8;
    fl_run<uint8_t, SHARE> levels;
    if (fl_shift_x(&in.format, component)) {
        const auto run = fl_load_run<Sample, SHARE / 2>(in.planes[component], left / 2, row);
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            levels.at[i] = run.at[i / 2] >> spare_bits;
    } else {
        const auto run = fl_load_run<Sample, SHARE>(in.planes[component], left, row);
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            levels.at[i] = run.at[i] >> spare_bits;
    }
    return levels;
}

template <typename Sample> static __global__ void test_pixels(const __grid_constant__ fl_skin_search search)
{
    const fl_format *format = &search.in.format;
    const int left = fl_thread_x() * SHARE, y = fl_thread_y();
    if (left >= format->width || y >= format->height)
        return;
    fl_run<uint8_t, SHARE> luma = levels_of<Sample>(search.in, 0, left, y), test = {};
    if (format->model != FL_GRAY) {
        const auto second = levels_of<Sample>(search.in, 1, left, y),
                   third = levels_of<Sample>(search.in, 2, left, y);
        if (format->model == FL_YUV) {
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                test.at[i] = fl_is_skin(second.at[i], third.at[i]);
        } else {
#pragma unroll
            for (int i = 0; i < SHARE; i++) {
                test.at[i] = fl_rgb_is_skin(luma.at[i], second.at[i], third.at[i]);
                luma.at[i] = fl_luma_of_rgb(luma.at[i], second.at[i], third.at[i]);
            }
        }
    }
    fl_store_run(search.samples[FL_SKIN_LUMA], left, y, luma);
    fl_store_run(search.samples[FL_SKIN_TEST], left, y, test);
}

/* Most windows have too little skin, and their luma is never looked at. */
static __global__ void judge_windows(const __grid_constant__ fl_skin_search search)
{
    const int x = fl_thread_x(), top = fl_thread_y() * JUDGED_ROWS, height = search.mask.height;
    if (x >= search.mask.width || top >= height)
        return;
    uint32_t skin[JUDGED_ROWS];
#pragma unroll
    for (int r = 0; r < JUDGED_ROWS; r++)
        skin[r] =
            fl_window_sum(search.integrals[FL_SKIN_TEST], x, min(top + r, height - 1), search.rule.reach, 1);
#pragma unroll
    for (int r = 0; r < JUDGED_ROWS; r++) {
        const int y = top + r;
        if (y >= height)
            return;
        const int is_true =
            skin[r] >= search.rule.least_skin &&
            fl_window_is_skin(search.rule,
                              fl_window_sum(search.integrals[FL_SKIN_LUMA], x, y, search.rule.reach, 1),
                              skin[r]);
        fl_row(search.mask, y)[x] = is_true;
        if (search.shown.data)
            fl_store(fl_row(search.shown, y), x, fl_sample_bytes(&search.in.format),
                     is_true * fl_white(&search.in.format));
    }
}

void fl_skin_search_cuda(fl_stream *stream, const fl_skin_search *search)
{
    const int width = search->mask.width, height = search->mask.height;
    fl_launch_over(stream, search->in.format.depth == 8 ? test_pixels<uint8_t> : test_pixels<uint16_t>,
                   dim3(fl_divide_up(width, SHARE), height), *search);
    fl_integral_pair_cuda(stream, search->integrals, search->samples, search->scratch);
    fl_launch_over(stream, judge_windows, dim3(width, fl_divide_up(height, JUDGED_ROWS)), *search);
}
