#include "filters/dewarp/dewarp.h"

#include "common/warp.cuh"

template <typename Sample>
static __global__ void follow_maps(const __grid_constant__ fl_picture out,
                                   const __grid_constant__ fl_picture in,
                                   const __grid_constant__ fl_dewarping maps, void *state)
{
    const int x = fl_thread_x() * FL_WARP_SHARE, y = fl_thread_y(), p = blockIdx.z;
    if (x >= out.planes[p].width || y >= out.planes[p].height)
        return;
    const auto places = *reinterpret_cast<const fl_warp_places *>(fl_map_row(maps.planes[p], state, y) + x);
    fl_warp_run<Sample>(out.planes[p], x, y, in.planes[p], places, maps.planes[p].outside);
}

void fl_dewarp_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_format *format = &work->out.format;
    fl_launch_warp(stream, format->depth == 8 ? follow_maps<uint8_t> : follow_maps<uint16_t>, format,
                   work->out, work->in, *static_cast<const fl_dewarping *>(work->planned), work->state);
}
