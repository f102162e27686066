#include "filters/motion/motion.h"

#include "backend/launch.cuh"

constexpr int JUDGES = 1024, SHARE = FL_MOTION_ACROSS * FL_MOTION_ACROSS / JUDGES;
constexpr int REGIONS_WORDS = sizeof(fl_regions) / sizeof(int);

static __global__ void update_cells(const __grid_constant__ fl_motion_job job)
{
    const int x = fl_thread_x(), y = fl_thread_y();
    if (x >= job.rule.shape.columns || y >= job.rule.shape.rows)
        return;
    if (job.is_first)
        fl_motion_start_cell(&job, x, y);
    else
        fl_motion_update_cell(&job, fl_motion_pace_of(&job), x, y);
}

static __device__ __forceinline__ void copy_regions(fl_regions *to, const fl_regions *from)
{
    if (threadIdx.x < REGIONS_WORDS)
        reinterpret_cast<int *>(to)[threadIdx.x] = reinterpret_cast<const int *>(from)[threadIdx.x];
}

/* One block, in which each thread loads its share of the notes at once. */
static __global__ void __launch_bounds__(JUDGES) judge(const __grid_constant__ fl_motion_job job)
{
    using run = fl_run<uint16_t>;
    __shared__ fl_regions regions;
    __shared__ int noise_sum;
    const int first = threadIdx.x * SHARE, count = job.rule.shape.columns * job.rule.shape.rows - first;
    run notes[SHARE / run::count] = {};
#pragma unroll
    for (int i = 0; i < SHARE / run::count; i++)
        if (i * run::count < count)
            notes[i] = reinterpret_cast<const run *>(job.notes + first)[i];
    copy_regions(&regions, job.regions);
    if (threadIdx.x == 0)
        noise_sum = 0;
    __syncthreads();

    int noise = 0, stirring = 0;
#pragma unroll
    for (int i = 0; i < SHARE; i++) {
        const int note = i < count ? notes[i / run::count].at[i % run::count] : 0;
        noise += note % FL_MOTION_STIRS;
        stirring |= note / FL_MOTION_STIRS << i;
    }
    for (int distance = 16; distance; distance /= 2)
        noise += __shfl_xor_sync(~0U, noise, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&noise_sum, noise);
    while (stirring && !fl_motion_is_in_large_region(&job.rule, &regions, first + __ffs(stirring) - 1))
        stirring &= stirring - 1;
    const bool stirs = __syncthreads_or(stirring);

    if (threadIdx.x == 0) {
        fl_motion_judge(&job, &regions, stirs, noise_sum);
        job.result->stirs = stirs;
    }
    __syncthreads();
    copy_regions(job.regions, &regions);
    copy_regions(&job.result->moving, &regions);
}

void fl_motion_cuda(fl_stream *stream, const fl_motion_job *job)
{
    fl_launch_over(stream, update_cells, dim3(job->rule.shape.columns, job->rule.shape.rows), *job);
    fl_regions_cuda(stream, job->regions, job->regions, job->foreground, FL_MOTION_JOIN,
                    job->regions_scratch);
    fl_launch(stream, judge, 1, JUDGES, *job);
}
