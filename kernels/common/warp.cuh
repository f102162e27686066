/* warp.h on the GPU. */
#pragma once

#include "backend/launch.cuh"
#include "common/warp.h"

constexpr int FL_WARP_SHARE = 4;
using fl_warp_places = fl_run<fl_warp_place, FL_WARP_SHARE>;

/* One thread's samples. x is a multiple of FL_WARP_SHARE. */
template <typename Sample>
static __device__ __forceinline__ void fl_warp_run(fl_plane out, int x, int y, fl_plane in,
                                                   const fl_warp_places &places, int outside)
{
    bool is_inside = true;
#pragma unroll
    for (int i = 0; i < places.count; i++)
        is_inside &= fl_warp_is_inside(in, places.at[i].x, places.at[i].y);
    fl_run<Sample, FL_WARP_SHARE> run;
    if (is_inside) {
#pragma unroll
        for (int i = 0; i < run.count; i++)
            run.at[i] = fl_warp_sample_inside(in, places.at[i], sizeof(Sample));
    } else {
#pragma unroll
        for (int i = 0; i < run.count; i++)
            run.at[i] = fl_warp_sample(in, places.at[i], outside, sizeof(Sample));
    }
    fl_store_run(out, x, y, run);
}

/* Blocks are square in samples, so that they read as few rows at any angle. z counts planes. */
template <typename Kernel, typename... Arguments>
static void fl_launch_warp(fl_stream *stream, Kernel kernel, const fl_format *out,
                           const Arguments &...arguments)
{
    const dim3 block(8, 32);
    fl_launch(stream, kernel,
              dim3(fl_divide_up(out->width, FL_WARP_SHARE * block.x), fl_divide_up(out->height, block.y),
                   fl_plane_count(out)),
              block, arguments...);
}
