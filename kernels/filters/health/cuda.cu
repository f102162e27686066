#include "filters/health/health.h"

#include "backend/launch.cuh"

constexpr int WARPS = 8;

/* A block for each tile, with a warp for each of several rows. */
static __global__ void sum_tiles(const __grid_constant__ fl_health_job job)
{
    __shared__ long long of_warps[WARPS][FL_HEALTH_SUMS];
    const fl_rect tile = fl_health_tile_at(&job.tiling, blockIdx.x, blockIdx.y);
    const int width = job.tiling.shape.columns, height = job.tiling.shape.rows;
    long long sums[FL_HEALTH_SUMS] = {};
    for (int y = tile.y + threadIdx.y; y < tile.y + tile.height; y += WARPS) {
        for (int x = tile.x + threadIdx.x; x < tile.x + tile.width; x += 32) {
            const int cell = y * width + x, level = job.levels[cell];
            sums[FL_HEALTH_LUMA] += level;
            sums[FL_HEALTH_CHANGES] += level != job.previous[cell];
            sums[FL_HEALTH_JUMPS] += fl_health_jumps(level, job.previous[cell]);
            sums[FL_HEALTH_FINGERPRINT] += fl_health_fingerprint(level, cell);
            if (!fl_health_is_inner(x, width) || !fl_health_is_inner(y, height))
                continue;
            const fl_health_edges edges = fl_health_edges_at(job.levels + cell, width);
            sums[FL_HEALTH_SLOPES] += edges.slopes;
            sums[FL_HEALTH_BENDS] += edges.bends;
            sums[FL_HEALTH_NOISY_SLOPES] += edges.noisy_slopes;
        }
    }
#pragma unroll
    for (int kind = 0; kind < FL_HEALTH_SUMS; kind++) {
#pragma unroll
        for (int distance = 16; distance; distance /= 2)
            sums[kind] += __shfl_xor_sync(~0U, sums[kind], distance);
        if (threadIdx.x == 0)
            of_warps[threadIdx.y][kind] = sums[kind];
    }
    __syncthreads();
    if (threadIdx.y > 0 || threadIdx.x >= FL_HEALTH_SUMS)
        return;
    long long sum = 0;
    for (int warp = 0; warp < WARPS; warp++)
        sum += of_warps[warp][threadIdx.x];
    job.tiles[blockIdx.y * job.tiling.columns + blockIdx.x].sums[threadIdx.x] = sum;
}

void fl_health_cuda(fl_stream *stream, const fl_health_job *job)
{
    fl_launch(stream, sum_tiles, dim3(job->tiling.columns, job->tiling.rows), dim3(32, WARPS), *job);
}
