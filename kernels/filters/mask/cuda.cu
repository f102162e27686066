#include "filters/mask/mask.h"

#include "backend/launch.cuh"

enum { RUNS = 32, LANES = 8 };

/* A block for RUNS runs of one row of cells. Its lanes take turns with the picture's rows, and then add up.
 */
template <typename Sample> static __global__ void sum_columns(const __grid_constant__ fl_mask_job job)
{
    constexpr int count = fl_run<Sample>::count;
    __shared__ uint32_t parts[LANES][RUNS][count + 1]; /* The spare word keeps the runs in different banks. */
    const fl_mask_plane &plane = job.planes[blockIdx.z];
    const int row = blockIdx.y, left = blockIdx.x * RUNS * count, x = left + threadIdx.x * count;
    if (left >= plane.out.width)
        return;
    uint32_t sums[count] = {};
    const int bottom = x < plane.out.width ? fl_cell_end(plane.down, row) : 0;
#pragma unroll 4
    for (int y = row * plane.down.size + threadIdx.y; y < bottom; y += LANES) {
        const auto run = fl_load_run<Sample>(plane.in, x, y);
#pragma unroll
        for (int i = 0; i < count; i++)
            sums[i] += run.at[i];
    }
#pragma unroll
    for (int i = 0; i < count; i++)
        parts[threadIdx.y][threadIdx.x][i] = sums[i];
    __syncthreads();
    for (int i = threadIdx.y * RUNS + threadIdx.x; i < RUNS * count && left + i < plane.out.width;
         i += RUNS * LANES) {
        uint32_t sum = 0;
#pragma unroll
        for (int lane = 0; lane < LANES; lane++)
            sum += parts[lane][i / count][i % count];
        fl_row_of<uint32_t>(plane.sums, row)[left + i] = sum;
    }
}

static __global__ void make_means(const __grid_constant__ fl_mask_job job)
{
    const fl_mask_plane &plane = job.planes[blockIdx.z];
    if (fl_thread_x() < plane.across.count && fl_thread_y() < plane.down.count)
        fl_mask_store_mean(&plane, fl_thread_x(), fl_thread_y());
}

static __global__ void make_strips(const __grid_constant__ fl_mask_job job)
{
    const fl_mask_plane &plane = job.planes[blockIdx.z];
    if (fl_thread_x() < plane.out.width && fl_thread_y() < plane.down.count)
        fl_mask_store_strip(&plane, fl_thread_x(), fl_thread_y(), job.style, fl_sample_bytes(&job.format));
}

template <typename Sample> static __global__ void cover_planes(const __grid_constant__ fl_mask_job job)
{
    constexpr int count = fl_run<Sample>::count;
    const fl_mask_plane &plane = job.planes[blockIdx.z];
    const int x = fl_thread_x() * count, y = fl_thread_y();
    if (x >= plane.out.width || y >= plane.out.height)
        return;
    auto run = fl_load_run<Sample>(plane.in, x, y);
    const auto cover = fl_load_run<uint8_t, count>(plane.cover, x, y);
    uint64_t any[2] = {};
    memcpy(any, &cover, sizeof cover);
    if (job.style == FL_MASK_FILL) {
#pragma unroll
        for (int i = 0; i < count; i++)
            run.at[i] = cover.at[i] ? plane.level : run.at[i];
    } else if (any[0] | any[1]) {
        const fl_spread spread = fl_spread_at(plane.down, y, job.style);
        const auto above = fl_load_run<Sample>(plane.strips, x, spread.cells[0]),
                   at = fl_load_run<Sample>(plane.strips, x, spread.cells[1]),
                   below = fl_load_run<Sample>(plane.strips, x, spread.cells[2]);
#pragma unroll
        for (int i = 0; i < count; i++)
            run.at[i] = cover.at[i] ? fl_spread_mix(spread, above.at[i], at.at[i], below.at[i]) : run.at[i];
    }
    fl_store_run(plane.out, x, y, run);
}

void fl_mask_cuda(fl_stream *stream, const fl_mask_job *job)
{
    const bool is_deep = fl_sample_bytes(&job->format) == 2;
    const dim3 runs = fl_runs_of(&job->format);
    if (job->style != FL_MASK_FILL) {
        fl_launch(stream, is_deep ? sum_columns<uint16_t> : sum_columns<uint8_t>,
                  dim3(fl_divide_up(runs.x, RUNS), job->rows, runs.z), dim3(RUNS, LANES), *job);
        fl_launch_over(stream, make_means, dim3(job->columns, job->rows, runs.z), *job);
        fl_launch_over(stream, make_strips, dim3(job->format.width, job->rows, runs.z), *job);
    }
    fl_launch_over(stream, is_deep ? cover_planes<uint16_t> : cover_planes<uint8_t>, runs, *job);
}
