#include "filters/rotate/rotate.h"

#include "backend/launch.cuh"

constexpr int SHARE = 4;

template <typename Sample>
static __global__ void rotate_planes(const __grid_constant__ fl_picture out,
                                     const __grid_constant__ fl_picture in,
                                     const __grid_constant__ fl_rotations rotations)
{
    const int x = fl_thread_x() * SHARE, y = fl_thread_y(), p = blockIdx.z;
    if (x >= out.planes[p].width || y >= out.planes[p].height)
        return;
    fl_run<Sample, SHARE> run;
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        run.at[i] = fl_rotated_sample(&rotations.planes[p], in.planes[p], x + i, y, sizeof(Sample));
    fl_store_run(out.planes[p], x, y, run);
}

void fl_rotate_cuda(fl_stream *stream, const fl_work *work, const fl_rotations *rotations)
{
    const fl_format *format = &work->out.format;
    const dim3 block(8, 32); /* Square in samples, so that it reads as few rows at any angle. */
    fl_launch(stream, fl_sample_bytes(format) == 1 ? rotate_planes<uint8_t> : rotate_planes<uint16_t>,
              dim3(fl_divide_up(format->width, SHARE * block.x), fl_divide_up(format->height, block.y),
                   fl_plane_count(format)),
              block, work->out, work->in, *rotations);
}
