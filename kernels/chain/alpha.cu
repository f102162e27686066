#include "chain/alpha.h"

#include "backend/launch.cuh"

constexpr int SHARE = 8;

template <typename In, typename Out>
static __global__ void weigh_planes(const __grid_constant__ fl_weighing_job job)
{
    const fl_weighed_plane &plane = job.planes[blockIdx.z];
    const fl_weighing how = plane.how;
    const int x = fl_thread_x() * SHARE, y = fl_thread_y();
    if (x >= plane.out.width || y >= plane.out.height)
        return;
    const auto levels = fl_load_run<In, SHARE>(plane.in, x, y);
    int weights[SHARE];
    if (how.shift_x || how.shift_y) {
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            weights[i] = fl_sum_under(plane.weights, fl_min(x + i, plane.out.width - 1), y, how.shift_x,
                                      how.shift_y, sizeof(In));
    } else {
        const auto run = fl_load_run<In, SHARE>(plane.weights, x, y);
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            weights[i] = 4 * run.at[i];
    }
    fl_run<Out, SHARE> result;
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        result.at[i] = fl_weighed_level(how.kind, how, levels.at[i], weights[i], job.white);
    fl_store_run(plane.out, x, y, result);
}

void fl_weigh_cuda(fl_stream *stream, const fl_work *work)
{
    static void (*const kernels[2][2])(fl_weighing_job) = {
        { weigh_planes<uint8_t, uint8_t>, weigh_planes<uint8_t, uint16_t> },
        { weigh_planes<uint16_t, uint8_t>, weigh_planes<uint16_t, uint16_t> },
    };
    const fl_weighing_job job = fl_weighing_job_for(work);
    const fl_format *format = &work->out.format;
    fl_launch_over(stream, kernels[job.in_bytes - 1][job.out_bytes - 1],
                   dim3(fl_divide_up(format->width, SHARE), format->height, fl_plane_count(format)), job);
}
