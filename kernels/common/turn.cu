#include "common/turn.h"

#include "backend/launch.cuh"

constexpr int TILE_RUNS = 8, TILE_THREADS = 256;

template <typename Sample>
static __global__ void mirror_planes(const __grid_constant__ fl_picture out,
                                     const __grid_constant__ fl_picture in, fl_turn turn)
{
    constexpr int count = fl_run<Sample>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y();
    const fl_plane to = out.planes[blockIdx.z], from = in.planes[blockIdx.z];
    if (x >= to.width || y >= to.height)
        return;
    const int from_y = fl_mirror_if(turn.mirrors_y, y, from.height);
    fl_run<Sample> run;
    if (!turn.mirrors_x) {
        run = fl_load_run<Sample>(from, x, from_y);
    } else if (from.width % count == 0) {
        const auto forwards = fl_load_run<Sample>(from, from.width - count - x, from_y);
#pragma unroll
        for (int i = 0; i < count; i++)
            run.at[i] = forwards.at[count - 1 - i];
    } else {
#pragma unroll
        for (int i = 0; i < count; i++)
            run.at[i] = fl_row_of<Sample>(from, from_y)[fl_max(from.width - 1 - x - i, 0)];
    }
    fl_store_run(to, x, y, run);
}

/* A tile is 128 bytes square. It starts at aligned columns of both pictures, so mirrors only reorder rows.
 * A row's runs are shuffled by the output run that the row belongs to, which keeps a warp that reads down a
 * column off each other's banks. */
template <typename Sample>
static __global__ void __launch_bounds__(TILE_THREADS)
    transpose_planes(const __grid_constant__ fl_picture out, const __grid_constant__ fl_picture in,
                     fl_turn turn)
{
    constexpr int count = fl_run<Sample>::count, side = TILE_RUNS * count, rows = TILE_THREADS / TILE_RUNS;
    __shared__ fl_run<Sample> tile[side][TILE_RUNS];
    const fl_plane to = out.planes[blockIdx.z], from = in.planes[blockIdx.z];
    const int to_left = blockIdx.x * side, from_left = blockIdx.y * side;
    if (to_left >= to.width || from_left >= to.height)
        return;
    const int part = threadIdx.x % TILE_RUNS, first = threadIdx.x / TILE_RUNS;
    /* Past an edge the last run or row stands in, so that no load waits behind a branch. */
    const int from_x = fl_min(from_left + part * count, (from.width - 1) / count * count);
#pragma unroll
    for (int done = 0; done < side; done += rows) {
        const int row = done + first, to_x = fl_min(to_left + row, to.width - 1);
        tile[row][part ^ row / count] =
            fl_load_run<Sample>(from, from_x, fl_mirror_if(turn.mirrors_y, to_x, from.height));
    }
    __syncthreads();
    if (to_left + part * count >= to.width)
        return;
#pragma unroll
    for (int done = 0; done < side; done += rows) {
        const int column = done + first;
        fl_run<Sample> run;
#pragma unroll
        for (int i = 0; i < count; i++)
            run.at[i] = tile[part * count + i][part ^ column / count].at[column % count];
        if (from_left + column < from.width)
            fl_store_run(to, to_left + part * count,
                         fl_mirror_if(turn.mirrors_x, from_left + column, from.width), run);
    }
}

void fl_turn_planes_cuda(fl_stream *stream, const fl_picture *out, const fl_picture *in, fl_turn turn)
{
    const fl_format *format = &out->format;
    const bool is_narrow = fl_sample_bytes(format) == 1;
    if (!turn.swaps) {
        fl_launch_over(stream, is_narrow ? mirror_planes<uint8_t> : mirror_planes<uint16_t>,
                       fl_runs_of(format), *out, *in, turn);
        return;
    }
    const int side = TILE_RUNS * 16 / fl_sample_bytes(format);
    fl_launch(
        stream, is_narrow ? transpose_planes<uint8_t> : transpose_planes<uint16_t>,
        dim3(fl_divide_up(format->width, side), fl_divide_up(format->height, side), fl_plane_count(format)),
        dim3(TILE_THREADS), *out, *in, turn);
}
