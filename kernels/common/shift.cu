#include "common/shift.h"

#include "backend/launch.cuh"

/* A whole run from anywhere inside a row, by aligned loads. */
template <typename Sample> static __device__ __forceinline__ fl_run<Sample> load_unaligned(const Sample *from)
{
    const uintptr_t address = reinterpret_cast<uintptr_t>(from);
    if (address % 16 == 0)
        return *reinterpret_cast<const fl_run<Sample> *>(from);
    const int skipped = address % 4;
    const auto *aligned =
        reinterpret_cast<const uint32_t *>(reinterpret_cast<const uint8_t *>(from) - skipped);
    const uint32_t words[] = { aligned[0], aligned[1], aligned[2], aligned[3], skipped ? aligned[4] : 0 };
    fl_run<uint32_t> shifted;
#pragma unroll
    for (int i = 0; i < shifted.count; i++)
        shifted.at[i] = __funnelshift_r(words[i], words[i + 1], 8 * skipped);
    fl_run<Sample> run;
    memcpy(&run, &shifted, sizeof run);
    return run;
}

template <typename Sample>
static __global__ void shift_planes(const __grid_constant__ fl_picture out,
                                    const __grid_constant__ fl_picture in,
                                    const __grid_constant__ fl_shift shift)
{
    constexpr int count = fl_run<Sample>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y(), p = blockIdx.z;
    const fl_plane to = out.planes[p], from = in.planes[p];
    if (x >= to.width || y >= to.height)
        return;
    const int from_x = x - fl_shift_in_plane(shift.x, fl_shift_x(&in.format, p)),
              from_y = y - fl_shift_in_plane(shift.y, fl_shift_y(&in.format, p));
    const int width = from_y >= 0 && from_y < from.height ? from.width : 0;
    const Sample *row = fl_row_of<Sample>(from, from_y);
    fl_run<Sample> run;
    if (from_x >= 0 && from_x + count <= width) {
        run = load_unaligned(row + from_x);
    } else {
#pragma unroll
        for (int i = 0; i < count; i++)
            run.at[i] = from_x + i >= 0 && from_x + i < width ? row[from_x + i] : shift.around.at[p];
    }
    fl_store_run(to, x, y, run);
}

void fl_shift_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_format *format = &work->out.format;
    fl_launch_over(stream, fl_sample_bytes(format) == 1 ? shift_planes<uint8_t> : shift_planes<uint16_t>,
                   fl_runs_of(format), work->out, work->in, *static_cast<const fl_shift *>(work->planned));
}
