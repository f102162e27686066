#include "filters/rotate/rotate.h"

#include "common/warp.cuh"

template <typename Sample>
static __global__ void rotate_planes(const __grid_constant__ fl_picture out,
                                     const __grid_constant__ fl_picture in,
                                     const __grid_constant__ fl_rotations rotations)
{
    const int x = fl_thread_x() * FL_WARP_SHARE, y = fl_thread_y(), p = blockIdx.z;
    if (x >= out.planes[p].width || y >= out.planes[p].height)
        return;
    fl_warp_places places;
#pragma unroll
    for (int i = 0; i < places.count; i++)
        places.at[i] = fl_rotated_place(&rotations.planes[p], in.planes[p], x + i, y);
    fl_warp_run<Sample>(out.planes[p], x, y, in.planes[p], places, rotations.planes[p].outside);
}

void fl_rotate_cuda(fl_stream *stream, const fl_work *work, const fl_rotations *rotations)
{
    const fl_format *format = &work->out.format;
    fl_launch_warp(stream, format->depth == 8 ? rotate_planes<uint8_t> : rotate_planes<uint16_t>, format,
                   work->out, work->in, *rotations);
}
