/* recolour.h on the GPU. A `Map` is a kernel argument with `__device__ fl_triple operator()(fl_triple)
 * const`. */
#pragma once

#include "backend/launch.cuh"
#include "common/recolour.h"

/* Few samples for each thread: the time goes into waiting for tables, which many threads hide best. */
constexpr int FL_RECOLOUR_SHARE = 4;

/* 16 times each level. */
using fl_fetched = fl_run<int, FL_RECOLOUR_SHARE>;

template <typename Sample>
static __device__ __forceinline__ fl_fetched fl_fetch_own(fl_plane in, int x, int y)
{
    const auto run = fl_load_run<Sample, FL_RECOLOUR_SHARE>(in, x, y);
    fl_fetched levels;
#pragma unroll
    for (int i = 0; i < levels.count; i++)
        levels.at[i] = 16 * run.at[i];
    return levels;
}

template <typename Sample, int Rows, int Count>
static __device__ __forceinline__ fl_run<int, Count> fl_mix_rows(fl_plane in, int x,
                                                                 const fl_quarter_taps &down, int gain)
{
    fl_run<int, Count> sums = {};
#pragma unroll
    for (int row = 0; row < Rows; row++) {
        const auto run = fl_load_run<Sample, Count>(in, x, down.at[row]);
#pragma unroll
        for (int i = 0; i < Count; i++)
            sums.at[i] += gain * down.quarters[row] * run.at[i];
    }
    return sums;
}

template <typename Sample>
static __device__ __forceinline__ fl_fetched fl_double_across(fl_plane in, const fl_recolouring &how, int x,
                                                              const fl_quarter_taps &down)
{
    int line[FL_RECOLOUR_SHARE / 2 + 2];
#pragma unroll
    for (int i = 0; i < FL_COUNT(line); i++)
        line[i] = fl_mix_rows<Sample, 2, 1>(in, fl_clamp(x / 2 + i - 1, 0, in.width - 1), down, 1).at[0];
    fl_fetched levels;
#pragma unroll
    for (int i = 0; i < levels.count; i++) {
        const int share = fl_neighbours_quarters(1, how.cosited_x, i % 2);
        levels.at[i] = (4 - share) * line[i / 2 + 1] + share * line[i / 2 + i % 2 * 2];
    }
    return levels;
}

template <typename Sample>
static __device__ __forceinline__ fl_fetched fl_halve_across(fl_plane in, const fl_recolouring &how, int x,
                                                             const fl_quarter_taps &down)
{
    const fl_quarter_taps across = fl_luma_taps(0, 1, how.cosited_x, in.width);
    const auto line = fl_mix_rows<Sample, 3, 2 * FL_RECOLOUR_SHARE>(in, 2 * x, down, 1);
    int before = fl_mix_rows<Sample, 3, 1>(in, fl_max(2 * x - 1, 0), down, 1).at[0];
    fl_fetched levels;
#pragma unroll
    for (int i = 0; i < levels.count; i++) {
        const int own = line.at[2 * i], after = 2 * (x + i) + 1 < in.width ? line.at[2 * i + 1] : own;
        levels.at[i] = across.quarters[0] * before + across.quarters[1] * own + across.quarters[2] * after;
        before = after;
    }
    return levels;
}

/* Luma at the places of chroma, or the other way round. */
template <typename Sample, bool Halved, bool AtChroma>
static __device__ __forceinline__ fl_fetched fl_fetch_other(fl_plane in, const fl_recolouring &how, int x,
                                                            int y)
{
    const fl_quarter_taps down = AtChroma ? fl_luma_taps(y, how.shift_y, how.cosited_y, in.height)
                                          : fl_chroma_taps(y, how.shift_y, how.cosited_y, in.height);
    return !Halved    ? fl_mix_rows<Sample, 2 + AtChroma, FL_RECOLOUR_SHARE>(in, x, down, 4)
           : AtChroma ? fl_halve_across<Sample>(in, how, x, down)
                      : fl_double_across<Sample>(in, how, x, down);
}

/* Samples past a row's end are undefined, but decoding brings them into the gamut like any others. */
template <typename Map, typename Sample, bool Halved, bool IsChroma>
static __global__ void fl_recolour(const __grid_constant__ fl_recolour_pass pass,
                                   const __grid_constant__ Map map)
{
    const int x = fl_thread_x() * FL_RECOLOUR_SHARE, y = fl_thread_y();
    if (x >= pass.in[IsChroma].width || y >= pass.in[IsChroma].height)
        return;
    fl_fetched levels[3];
#pragma unroll
    for (int c = 0; c < 3; c++)
        levels[c] = (c > 0) == IsChroma
                        ? fl_fetch_own<Sample>(pass.in[c], x, y)
                        : fl_fetch_other<Sample, Halved, IsChroma>(pass.in[c], pass.how, x, y);
    fl_triple colours[FL_RECOLOUR_SHARE];
#pragma unroll
    for (int i = 0; i < FL_RECOLOUR_SHARE; i++)
        colours[i] = map(fl_recolour_decode(&pass.how, levels[0].at[i], levels[1].at[i], levels[2].at[i]));
#pragma unroll
    for (int c = IsChroma; c < (Halved && !IsChroma ? 1 : 3); c++) {
        if (!pass.out[c].data)
            continue;
        fl_run<Sample, FL_RECOLOUR_SHARE> run;
#pragma unroll
        for (int i = 0; i < run.count; i++)
            run.at[i] = fl_recolour_encode(&pass.how, colours[i], c);
        fl_store_run(pass.out[c], x, y, run);
    }
}

template <typename Map, typename Sample, bool Halved> static auto fl_recolour_kernel(bool chroma)
{
    return chroma ? fl_recolour<Map, Sample, Halved, true> : fl_recolour<Map, Sample, Halved, false>;
}

template <typename Map>
static void fl_recolour_cuda(fl_stream *stream, const fl_work *work, const fl_recolouring *how,
                             const Map &map)
{
    const auto kernel_for = work->in.format.depth == 8
                                ? (how->shift_x ? fl_recolour_kernel<Map, uint8_t, true>
                                                : fl_recolour_kernel<Map, uint8_t, false>)
                                : (how->shift_x ? fl_recolour_kernel<Map, uint16_t, true>
                                                : fl_recolour_kernel<Map, uint16_t, false>);
    for (int chroma = 0; chroma < 2; chroma++) {
        fl_recolour_pass pass;
        if (fl_recolour_pass_for(&pass, work, how, chroma))
            fl_launch_over(
                stream, kernel_for(chroma),
                dim3(fl_divide_up(pass.in[chroma].width, FL_RECOLOUR_SHARE), pass.in[chroma].height), pass,
                map);
    }
}
