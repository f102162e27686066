#include "common/resample.h"

#include "backend/launch.cuh"

using weight_group = fl_run<int16_t, FL_TAP_GROUP>;

/* Calls `use(tap, weight)` for each of an output sample's taps, with one load for a group of weights. */
template <typename Use>
static __device__ __forceinline__ void for_taps(fl_axis axis, const void *tables, int index, Use use)
{
    const auto *groups = reinterpret_cast<const weight_group *>(fl_axis_weights(axis, tables, index));
    const int first = fl_axis_firsts(axis, tables)[index];
    for (int start = 0; start < axis.taps; start += FL_TAP_GROUP) {
        const weight_group weights = *groups++;
#pragma unroll
        for (int k = 0; k < FL_TAP_GROUP; k++)
            if (start + k < axis.taps)
                use(first + start + k, weights.at[k]);
    }
}

struct job {
    fl_resampled_plane planes[FL_MAX_PLANES];
    fl_plane between[FL_MAX_PLANES];
    const void *tables;
    int depth;
};

template <typename Sample, typename Between>
static __global__ void resample_down(const __grid_constant__ job all)
{
    const fl_plane out = all.between[blockIdx.z], in = all.planes[blockIdx.z].in;
    const int depth = sizeof(Sample) == 1 ? 8 : all.depth;
    constexpr int count = fl_run<Between>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y();
    if (x >= out.width || y >= out.height)
        return;
    int sums[count] = {};
    for_taps(all.planes[blockIdx.z].resampler.down, all.tables, y, [&](int row, int weight) {
        const auto run = fl_load_run<Sample, count>(in, x, row);
#pragma unroll
        for (int i = 0; i < count; i++)
            sums[i] += weight * run.at[i];
    });
    fl_run<Between> result;
#pragma unroll
    for (int i = 0; i < count; i++)
        result.at[i] = fl_end_down(sums[i], depth);
    fl_store_run(out, x, y, result);
}

constexpr int ACROSS_ROWS = 8;

/* A thread takes one column of several rows, which all use the same weights. */
template <typename Sample, typename Between>
static __global__ void resample_across(const __grid_constant__ job all)
{
    const fl_plane out = all.planes[blockIdx.z].out, in = all.between[blockIdx.z];
    const int depth = sizeof(Sample) == 1 ? 8 : all.depth;
    const int x = fl_thread_x(), top = fl_thread_y() * ACROSS_ROWS;
    if (x >= out.width || top >= out.height)
        return;
    const Between *rows[ACROSS_ROWS];
#pragma unroll
    for (int r = 0; r < ACROSS_ROWS; r++)
        rows[r] = fl_row_of<Between>(in, fl_min(top + r, in.height - 1));
    int sums[ACROSS_ROWS] = {};
    for_taps(all.planes[blockIdx.z].resampler.across, all.tables, x, [&](int column, int weight) {
#pragma unroll
        for (int r = 0; r < ACROSS_ROWS; r++)
            sums[r] += weight * rows[r][column];
    });
#pragma unroll
    for (int r = 0; r < ACROSS_ROWS; r++)
        if (top + r < out.height)
            fl_row_of<Sample>(out, top + r)[x] = fl_end_across(sums[r], depth);
}

template <typename Sample, typename Between>
static void launch(fl_stream *stream, const fl_resampled_plane *planes, int count, const void *tables,
                   int depth, void *scratch)
{
    job all = { {}, {}, tables, depth };
    dim3 down(1, 1, count), across(1, 1, count);
    for (int p = 0; p < count; p++) {
        const fl_plane out = planes[p].out;
        all.planes[p] = planes[p];
        all.between[p] = fl_plane_in(scratch, 0, planes[p].in.width, out.height, sizeof(Between));
        scratch = all.between[p].data + fl_plane_bytes(all.between[p]);
        down.x = fl_max(down.x, fl_divide_up(planes[p].in.width, fl_run<Between>::count));
        down.y = fl_max(down.y, out.height);
        across.x = fl_max(across.x, out.width);
        across.y = fl_max(across.y, fl_divide_up(out.height, ACROSS_ROWS));
    }
    fl_launch_over(stream, resample_down<Sample, Between>, down, all);
    fl_launch_over(stream, resample_across<Sample, Between>, across, all);
}

void fl_resample_cuda(fl_stream *stream, const fl_resampled_plane *planes, int count, const void *tables,
                      int depth, void *scratch)
{
    (depth == 8 ? launch<uint8_t, int16_t> : launch<uint16_t, int32_t>)(stream, planes, count, tables, depth,
                                                                        scratch);
}
