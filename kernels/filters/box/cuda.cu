#include "filters/box/box.h"

#include "common/patch.cuh"
#include "filters/box/once.cuh"

/* Several 3x3 iterations. */

using tiling = fl_tiling<4, 4, 16>;
using row = fl_run<uint32_t, tiling::columns>;

static __device__ __forceinline__ row sum_across(const row &samples, int x, int width)
{
    constexpr int last = tiling::columns - 1;
    const uint32_t left = fl_from_left(samples.at[last]), right = fl_from_right(samples.at[0]);
    row sums;
#pragma unroll
    for (int c = 0; c <= last; c++) {
        const uint32_t own = samples.at[c];
        sums.at[c] = (c   ? samples.at[c - 1]
                      : x ? left
                          : own) +
                     own +
                     (x + c == width - 1 ? own
                      : c < last         ? samples.at[c + 1]
                                         : right);
    }
    return sums;
}

template <typename Sample>
static __global__ void __launch_bounds__(tiling::threads)
    blur_repeatedly(fl_plane out, fl_plane in, int iterations)
{
    __shared__ fl_seam<uint32_t, tiling> tops[2], bottoms[2];
    const fl_patch<tiling> patch(in, iterations);
    row samples[tiling::rows], sums[tiling::rows + 2];
#pragma unroll
    for (int r = 0; r < tiling::rows; r++) {
        const auto run = patch.load<Sample>(in, r);
#pragma unroll
        for (int c = 0; c < tiling::columns; c++)
            samples[r].at[c] = run.at[c];
    }
    for (int i = 0; i < iterations; i++) {
#pragma unroll
        for (int r = 0; r < tiling::rows; r++)
            sums[r + 1] = sum_across(samples[r], patch.x, in.width);
        tops[i % 2].show(sums[1]);
        bottoms[i % 2].show(sums[tiling::rows]);
        __syncthreads();
        sums[0] = patch.y ? bottoms[i % 2].look(-1) : sums[1];
        sums[tiling::rows + 1] = tops[i % 2].look(1);
#pragma unroll
        for (int r = 0; r < tiling::rows; r++) {
#pragma unroll
            for (int c = 0; c < tiling::columns; c++) {
                const uint32_t below = patch.y + r == in.height - 1 ? sums[r + 1].at[c] : sums[r + 2].at[c];
                samples[r].at[c] = fl_mean_of_nine(sums[r].at[c] + sums[r + 1].at[c] + below, sizeof(Sample));
            }
        }
    }
#pragma unroll
    for (int r = 0; r < tiling::rows; r++) {
        fl_run<Sample, tiling::columns> run;
#pragma unroll
        for (int c = 0; c < tiling::columns; c++)
            run.at[c] = samples[r].at[c];
        if (patch.stores(r))
            fl_store_run(out, patch.x, patch.y + r, run);
    }
}

void fl_box_3x3_cuda(fl_stream *stream, const fl_box_pass *pass)
{
    const fl_plane in = pass->in;
    if (pass->iterations == 1)
        fl_launch_over(stream, pass->bytes == 1 ? fl_box_once<uint8_t> : fl_box_once<uint16_t>,
                       dim3(fl_divide_up(in.width, FL_ONCE_COLUMNS), fl_divide_up(in.height, FL_ONCE_ROWS)),
                       pass->out, in);
    else
        fl_launch(stream, pass->bytes == 1 ? blur_repeatedly<uint8_t> : blur_repeatedly<uint16_t>,
                  tiling::grid(in, pass->iterations), tiling::threads, pass->out, in, pass->iterations);
}

/* Any other radius. */

constexpr int LOOK_UP_ROWS = 4;

template <typename Sample> static __global__ void look_up(fl_plane out, fl_plane integral, fl_box box)
{
    const int x = fl_thread_x(), top = fl_thread_y() * LOOK_UP_ROWS;
    if (x >= out.width)
        return;
    uint64_t sums[LOOK_UP_ROWS];
#pragma unroll
    for (int r = 0; r < LOOK_UP_ROWS; r++)
        sums[r] = fl_window_sum(integral, x, top + r, box.reach, sizeof(Sample));
#pragma unroll
    for (int r = 0; r < LOOK_UP_ROWS; r++)
        if (top + r < out.height)
            fl_row_of<Sample>(out, top + r)[x] = fl_box_mean(box, sums[r], sizeof(Sample));
}

void fl_box_wide_cuda(fl_stream *stream, const fl_box_pass *pass)
{
    fl_integral_cuda(stream, pass->integral, pass->in, pass->bytes, pass->scratch);
    fl_launch_over(stream, pass->bytes == 1 ? look_up<uint8_t> : look_up<uint16_t>,
                   dim3(pass->out.width, fl_divide_up(pass->out.height, LOOK_UP_ROWS)), pass->out,
                   pass->integral, pass->box);
}
