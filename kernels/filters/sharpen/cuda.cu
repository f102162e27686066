#include "filters/sharpen/sharpen.h"

#include "backend/launch.cuh"

constexpr int COUNT = fl_run<uint16_t>::count;

template <typename Sample> static __global__ void weigh(const __grid_constant__ fl_sharpen_job job)
{
    const int x = fl_thread_x() * COUNT, y = fl_thread_y(), p = blockIdx.z,
              white = (1 << job.planes.depth) - 1;
    if (x >= job.alpha.width || y >= job.alpha.height)
        return;
    const bool is_opacity = p == job.planes.count;
    const auto alpha = fl_load_run<Sample, COUNT>(job.alpha, x, y);
    const auto levels = is_opacity ? alpha : fl_load_run<Sample, COUNT>(job.planes.in[p], x, y);
    fl_run<uint16_t> result;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        result.at[i] = fl_sharpen_weigh(is_opacity ? white : levels.at[i], alpha.at[i], white);
    fl_store_run(job.blurred.in[p], x, y, result);
}

template <typename Sample> static __global__ void finish(const __grid_constant__ fl_sharpen_job job)
{
    const int x = fl_thread_x() * COUNT, y = fl_thread_y(), p = blockIdx.z,
              white = (1 << job.planes.depth) - 1;
    if (x >= job.alpha.width || y >= job.alpha.height)
        return;
    const auto blurred = fl_load_run<uint16_t>(job.blurred.out[p], x, y),
               opacity = fl_load_run<uint16_t>(job.blurred.out[job.planes.count], x, y);
    auto levels = fl_load_run<Sample, COUNT>(job.planes.in[p], x, y);
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        levels.at[i] = fl_sharpen_weighed(levels.at[i], blurred.at[i], opacity.at[i], job.amount, white);
    fl_store_run(job.planes.out[p], x, y, levels);
}

static dim3 runs_of(const fl_plane_set &planes)
{
    return dim3(fl_divide_up(planes.in[0].width, COUNT), planes.in[0].height, planes.count);
}

void fl_sharpen_weigh_cuda(fl_stream *stream, const fl_sharpen_job *job)
{
    fl_launch_over(stream, job->planes.depth == 8 ? weigh<uint8_t> : weigh<uint16_t>, runs_of(job->blurred),
                   *job);
}

void fl_sharpen_finish_cuda(fl_stream *stream, const fl_sharpen_job *job)
{
    fl_launch_over(stream, job->planes.depth == 8 ? finish<uint8_t> : finish<uint16_t>, runs_of(job->planes),
                   *job);
}
