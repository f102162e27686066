#include "chain/join.h"

#include "backend/launch.cuh"

template <typename Sample>
static __global__ void join_planes(const __grid_constant__ fl_work work, fl_join join)
{
    constexpr int count = fl_run<Sample>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y(), p = blockIdx.z;
    const fl_plane out = work.out.planes[p], left = work.in.planes[p], right = work.second[p];
    if (x >= out.width || y >= out.height)
        return;
    const int shift = fl_shift_x(&work.out.format, p), seam = join.seam >> shift,
              offset = join.offset >> shift;
    fl_run<Sample> run;
    if (x + count <= seam) {
        run = fl_load_run<Sample>(left, x, y);
    } else if (x >= seam && offset % count == 0) {
        run = fl_load_run<Sample>(right, x - offset, y);
    } else {
#pragma unroll
        for (int i = 0; i < count; i++)
            run.at[i] = x + i < seam ? fl_row_of<Sample>(left, y)[x + i]
                                     : fl_row_of<Sample>(right, y)[fl_min(x + i - offset, right.width - 1)];
    }
    fl_store_run(out, x, y, run);
}

void fl_join_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_format *format = &work->out.format;
    fl_launch_over(stream, fl_sample_bytes(format) == 1 ? join_planes<uint8_t> : join_planes<uint16_t>,
                   fl_runs_of(format), *work, *static_cast<const fl_join *>(work->params));
}
