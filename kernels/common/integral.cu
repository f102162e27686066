/* Two light kernels find each column's sum above each strip of rows. The strips are then independent, and the
 * integral, four times the picture's size, is written once and never read. */
#include "common/integral.h"

#include "backend/launch.cuh"

constexpr int STRIP = FL_INTEGRAL_STRIP, SHARE = 4, WARPS = 16;

static __device__ __forceinline__ fl_plane own_layer(fl_plane first)
{
    first.data += size_t(blockIdx.z) * first.pitch * first.height;
    return first;
}

/* Zeros below the plane. Past a row's end lies anything, which reaches only the integral's padding. */
template <typename Sample>
static __device__ __forceinline__ void load_strip(fl_run<Sample, SHARE> (&rows)[STRIP], fl_plane in, int x,
                                                  int strip)
{
#pragma unroll
    for (int r = 0; r < STRIP; r++) {
        const int y = strip * STRIP + r;
        rows[r] =
            x < in.width && y < in.height ? fl_load_run<Sample, SHARE>(in, x, y) : fl_run<Sample, SHARE>{};
    }
}

template <typename Sum>
static __device__ __forceinline__ fl_run<Sum, SHARE> &run_at(fl_plane plane, int x, int y)
{
    return *reinterpret_cast<fl_run<Sum, SHARE> *>(fl_row_of<Sum>(plane, y) + x);
}

/* The sum of this lane's value and those of all lanes before it. */
template <typename Sum> static __device__ __forceinline__ Sum scan_warp(Sum value)
{
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const Sum before = __shfl_up_sync(~0U, value, distance);
        if (threadIdx.x % 32 >= distance)
            value += before;
    }
    return value;
}

template <typename Sample, typename Sum> static __global__ void sum_strips(fl_plane columns, fl_plane in)
{
    columns = own_layer(columns), in = own_layer(in);
    const int x = fl_thread_x() * SHARE, strip = fl_thread_y();
    if (x >= in.width || strip >= columns.height)
        return;
    fl_run<Sample, SHARE> rows[STRIP];
    load_strip(rows, in, x, strip);
    fl_run<Sum, SHARE> sums = {};
#pragma unroll
    for (int r = 0; r < STRIP; r++)
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            sums.at[i] += rows[r].at[i];
    run_at<Sum>(columns, x, strip) = sums;
}

/* Turns each strip's sums into those of all strips above it. A block of 32 by 32 takes 32 columns. */
template <typename Sum> static __global__ void __launch_bounds__(1024) sum_above(fl_plane columns)
{
    __shared__ Sum totals[32][32];
    columns = own_layer(columns);
    const int x = fl_thread_x(), share = fl_divide_up(columns.height, 32), first = threadIdx.y * share;
    const int end = x < columns.width ? fl_min(first + share, columns.height) : 0;
    Sum sum = 0;
#pragma unroll 8
    for (int strip = first; strip < end; strip++)
        sum += fl_row_of<Sum>(columns, strip)[x];
    totals[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    for (int above = 0; above < threadIdx.y; above++)
        sum += totals[above][threadIdx.x];
    for (int strip = end - 1; strip >= first; strip--)
        fl_row_of<Sum>(columns, strip)[x] = sum -= fl_row_of<Sum>(columns, strip)[x];
}

template <typename Sample, typename Sum>
static __global__ void __launch_bounds__(32 * WARPS)
    integrate(fl_plane integral, fl_plane in, fl_plane columns)
{
    __shared__ Sum totals[STRIP][WARPS];
    integral = own_layer(integral), in = own_layer(in), columns = own_layer(columns);
    const int strip = blockIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    Sum carried = 0; /* By the warp that has a row's number: that row's sum so far. */
    for (int left = 0; left < in.width; left += 32 * WARPS * SHARE) {
        const int x = left + threadIdx.x * SHARE;
        fl_run<Sample, SHARE> rows[STRIP];
        load_strip(rows, in, x, strip);
        fl_run<Sum, SHARE> above = x < in.width ? run_at<Sum>(columns, x, strip) : fl_run<Sum, SHARE>{};

        Sum own = 0, before[STRIP];
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            own += above.at[i];
#pragma unroll
        for (int r = 0; r < STRIP; r++) {
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                own += rows[r].at[i];
            const Sum through = scan_warp(own);
            before[r] = through - own;
            if (lane == 31)
                totals[r][warp] = through;
        }
        __syncthreads();
        if (warp < STRIP) {
            const Sum total = lane < WARPS ? totals[warp][lane] : 0, through = scan_warp(total);
            if (lane < WARPS)
                totals[warp][lane] = carried + through - total;
            carried += __shfl_sync(~0U, through, 31);
        }
        __syncthreads();

#pragma unroll
        for (int r = 0; r < STRIP; r++) {
            fl_run<Sum, SHARE> sums;
            Sum sum = totals[r][warp] + before[r];
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                sums.at[i] = sum += above.at[i] += rows[r].at[i];
            if (x < in.width && strip * STRIP + r < in.height)
                run_at<Sum>(integral, x, strip * STRIP + r) = sums;
        }
        __syncwarp();
    }
}

template <typename Sample, typename Sum>
static void launch(fl_stream *stream, fl_plane integral, fl_plane in, int layers, void *scratch)
{
    const fl_plane columns = fl_plane_in(scratch, 0, in.width, fl_divide_up(in.height, STRIP), sizeof(Sum));
    fl_launch_over(stream, sum_strips<Sample, Sum>,
                   dim3(fl_divide_up(in.width, SHARE), columns.height, layers), columns, in);
    fl_launch(stream, sum_above<Sum>, dim3(fl_divide_up(in.width, 32), 1, layers), dim3(32, 32), columns);
    fl_launch(stream, integrate<Sample, Sum>, dim3(columns.height, 1, layers), 32 * WARPS, integral, in,
              columns);
}

void fl_integral_cuda(fl_stream *stream, fl_plane integral, fl_plane in, int bytes, void *scratch)
{
    (bytes == 1 ? launch<uint8_t, uint32_t> : launch<uint16_t, uint64_t>)(stream, integral, in, 1, scratch);
}

void fl_integral_pair_cuda(fl_stream *stream, const fl_plane integrals[2], const fl_plane in[2],
                           void *scratch)
{
    launch<uint8_t, uint32_t>(stream, integrals[0], in[0], 2, scratch);
}
