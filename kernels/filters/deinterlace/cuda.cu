#include "filters/deinterlace/deinterlace.h"

#include "backend/launch.cuh"

enum { POLLED_ROWS = 4 };

template <typename Sample> static __global__ void poll_rows(const __grid_constant__ fl_field_job job)
{
    const fl_plane now = job.planes[0].now, before = job.planes[0].before;
    const int x = fl_thread_x() * fl_run<Sample>::count, top = 1 + fl_thread_y() * POLLED_ROWS;
    unsigned votes[2] = {};
    for (int y = top; x < now.width && y < min(top + POLLED_ROWS, now.height - 1); y++) {
        const auto up = fl_load_run<Sample>(now, x, y - 1), here = fl_load_run<Sample>(now, x, y),
                   down = fl_load_run<Sample>(now, x, y + 1),
                   up_before = fl_load_run<Sample>(before, x, y - 1),
                   here_before = fl_load_run<Sample>(before, x, y),
                   down_before = fl_load_run<Sample>(before, x, y + 1);
#pragma unroll
        for (int i = 0; i < here.count; i++) {
            const int vote = fl_field_vote(here.at[i], up.at[i] + down.at[i], here_before.at[i],
                                           up_before.at[i] + down_before.at[i], y, job.white);
            votes[0] += x + i < now.width ? max(vote, 0) : 0;
            votes[1] += x + i < now.width ? max(-vote, 0) : 0;
        }
    }
#pragma unroll
    for (int row = 0; row < 2; row++) {
        for (int lanes = 16; lanes; lanes /= 2)
            votes[row] += __shfl_xor_sync(~0U, votes[row], lanes);
        if (threadIdx.x == 0 && votes[row])
            atomicAdd(&job.poll->votes[row], static_cast<unsigned long long>(votes[row]));
    }
}

static __global__ void decide(const __grid_constant__ fl_field_job job)
{
    fl_field_decide(&job);
}

/* A filled row reads 14 others, so a thread takes only 8 bytes of each. */
template <typename Sample> static __global__ void fill_rows(const __grid_constant__ fl_field_job job)
{
    constexpr int count = 8 / sizeof(Sample);
    const fl_field_planes &planes = job.planes[blockIdx.z];
    const int x = fl_thread_x() * count, y = fl_thread_y(), height = planes.now.height;
    if (x >= planes.now.width || y >= height)
        return;
    const auto load = [=](fl_plane plane, int offset) {
        return fl_load_run<Sample, count>(plane, x, fl_field_row(y, offset, height));
    };
    const auto here = load(planes.now, 0);
    fl_store_run(planes.next_before, x, y, job.comes_again ? load(planes.before, 0) : here);
    if (fl_field_has_row(&job, y, height)) {
        fl_store_run(planes.out, x, y, here);
        return;
    }
    fl_run<Sample, count> own[6], own_before[2], other[3], other_before[3], filled;
#pragma unroll
    for (int r = 0; r < 6; r++)
        own[r] = load(planes.now, 2 * r - 5);
#pragma unroll
    for (int r = 0; r < 2; r++)
        own_before[r] = load(planes.before, 2 * r - 1);
#pragma unroll
    for (int r = 0; r < 3; r++) {
        other[r] = r == 1 ? here : load(planes.now, 2 * r - 2);
        other_before[r] = load(planes.before, 2 * r - 2);
    }
#pragma unroll
    for (int i = 0; i < count; i++) {
        const fl_field_column column = {
            { own[0].at[i], own[1].at[i], own[2].at[i], own[3].at[i], own[4].at[i], own[5].at[i] },
            { own_before[0].at[i], own_before[1].at[i] },
            { other[0].at[i], other[1].at[i], other[2].at[i] },
            { other_before[0].at[i], other_before[1].at[i], other_before[2].at[i] },
        };
        filled.at[i] = fl_field_fill(&column, job.is_second, fl_field_least_leeway(&job), job.white);
    }
    fl_store_run(planes.out, x, y, filled);
}

void fl_deinterlace_cuda(fl_stream *stream, const fl_field_job *job, const fl_format *format)
{
    const bool is_deep = fl_sample_bytes(format) == 2;
    const dim3 runs = fl_runs_of(format);
    if (job->poll && !job->is_second) {
        if (job->has_before)
            fl_launch_over(stream, is_deep ? poll_rows<uint16_t> : poll_rows<uint8_t>,
                           dim3(runs.x, fl_divide_up(runs.y, POLLED_ROWS)), *job);
        fl_launch(stream, decide, 1, 1, *job);
    }
    fl_launch_over(stream, is_deep ? fill_rows<uint16_t> : fill_rows<uint8_t>,
                   dim3(2 * runs.x, runs.y, runs.z), *job);
}
