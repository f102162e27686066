#include "filters/gray/gray.h"

#include "backend/launch.cuh"

template <typename Sample>
static __global__ void gray(fl_plane out, fl_plane red, fl_plane green, fl_plane blue)
{
    const int x = fl_thread_x() * fl_run<Sample>::count, y = fl_thread_y();
    if (x >= out.width || y >= out.height)
        return;
    const auto r = fl_load_run<Sample>(red, x, y), g = fl_load_run<Sample>(green, x, y),
               b = fl_load_run<Sample>(blue, x, y);
    fl_run<Sample> result;
#pragma unroll
    for (int i = 0; i < result.count; i++)
        result.at[i] = fl_luma_of_rgb(r.at[i], g.at[i], b.at[i]);
    fl_store_run(out, x, y, result);
}

template <int Red> static __global__ void gray_from_packed(fl_plane out, fl_plane in)
{
    const int x = fl_thread_x() * 16, y = fl_thread_y();
    if (x >= out.width || y >= out.height)
        return;
    fl_run<uint8_t> runs[3] = {}, result;
#pragma unroll
    for (int i = 0; i < 3; i++)
        if (3 * x + 16 * i < in.width)
            runs[i] = fl_load_run<uint8_t>(in, 3 * x + 16 * i, y);
    const auto byte = [&](int i) { return runs[i / 16].at[i % 16]; };
#pragma unroll
    for (int i = 0; i < 16; i++)
        result.at[i] = fl_luma_of_rgb(byte(3 * i + Red), byte(3 * i + 1), byte(3 * i + 2 - Red));
    fl_store_run(out, x, y, result);
}

void fl_gray_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_plane out = work->out.planes[0], *in = work->in.planes;
    const int bytes = fl_sample_bytes(&work->in.format);
    const dim3 size(fl_divide_up(out.width * bytes, 16), out.height);
    const fl_place red = work->in.format.packing.places[0];
    if (red.step == 3)
        fl_launch_over(stream, red.offset == 0 ? gray_from_packed<0> : gray_from_packed<2>, size, out, in[0]);
    else
        fl_launch_over(stream, bytes == 1 ? gray<uint8_t> : gray<uint16_t>, size, out, in[0], in[1], in[2]);
}
