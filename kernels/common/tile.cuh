/* Brings part of a plane into shared memory, with the border repeated, so that stencils need no edge cases.
 */
#pragma once

#include <cuda_pipeline_primitives.h>

#include "backend/launch.cuh"

/* Called by a whole one-dimensional block, which may read the tile afterwards. `left` is a multiple of 16
 * bytes; it and `top` may lie outside the plane. */
template <typename Sample, int Rows, int Runs>
static __device__ __forceinline__ void fl_load_tile(fl_run<Sample> (&tile)[Rows][Runs], fl_plane plane,
                                                    int left, int top)
{
    constexpr int count = fl_run<Sample>::count;
    for (int i = threadIdx.x; i < Rows * Runs; i += blockDim.x) {
        const int row = i / Runs, run = i % Runs, x = left + run * count;
        const Sample *from = fl_row_of<Sample>(plane, fl_clamp(top + row, 0, plane.height - 1));
        if (x >= 0 && x + count <= plane.width)
            __pipeline_memcpy_async(&tile[row][run], from + x, 16);
    }
    __pipeline_commit();

    /* Apart from the loop above, so that its copies are all in flight while these loads are waited for. */
    if (left < 0 || left + Runs * count > plane.width) {
        for (int row = threadIdx.x; row < Rows; row += blockDim.x) {
            const Sample *from = fl_row_of<Sample>(plane, fl_clamp(top + row, 0, plane.height - 1));
            const Sample first = from[0], last = from[plane.width - 1];
            for (int run = 0; run < Runs; run++) {
                const int x = left + run * count;
                if (x >= 0 && x + count <= plane.width)
                    continue;
                fl_run<Sample> edge = {};
                if (x >= 0 && x < plane.width)
                    edge = *reinterpret_cast<const fl_run<Sample> *>(from + x);
#pragma unroll
                for (int i = 0; i < count; i++)
                    edge.at[i] = x < 0 ? first : x + i < plane.width ? edge.at[i] : last;
                tile[row][run] = edge;
            }
        }
    }
    __pipeline_wait_prior(0);
    __syncthreads();
}
