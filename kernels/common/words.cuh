/* 16 bytes of a row, kept packed in four words. A kernel that holds several rows needs a quarter of the
 * registers that way, and none of the code that takes a run apart for a row's ragged end. */
#pragma once

#include "backend/launch.cuh"
#include "common/plane_set.h"

/* As fl_load_run. */
template <typename Sample>
static __device__ __forceinline__ fl_run<uint32_t> fl_load_words(fl_plane plane, int x, int y)
{
    return *reinterpret_cast<const fl_run<uint32_t> *>(fl_row_of<Sample>(plane, y) + x);
}

/* As fl_store_run. */
template <typename Sample>
static __device__ __forceinline__ void fl_store_words(fl_plane plane, int x, int y, fl_run<uint32_t> words)
{
    constexpr int bits = 8 * sizeof(Sample);
    Sample *to = fl_row_of<Sample>(plane, y) + x;
    if (x + fl_run<Sample>::count <= plane.width) {
        *reinterpret_cast<fl_run<uint32_t> *>(to) = words;
        return;
    }
#pragma unroll 1
    for (int i = 0; i < plane.width - x; i++) {
        to[i] = Sample(words.at[0]);
#pragma unroll
        for (int w = 0; w < 4; w++)
            words.at[w] = __funnelshift_r(words.at[w], words.at[(w + 1) % 4], bits);
    }
}

/* The sample that starts at that byte of a word. */
template <typename Sample> static __device__ __forceinline__ int fl_sample_in(uint32_t word, int byte)
{
    return __byte_perm(word, 0, sizeof(Sample) == 1 ? 0x4440 + byte : 0x4410 + 0x11 * byte);
}

template <typename Sample>
static __device__ __forceinline__ int fl_sample_of(const fl_run<uint32_t> &words, int i)
{
    return fl_sample_in<Sample>(words.at[i * sizeof(Sample) / 4], i * sizeof(Sample) % 4);
}

/* Packs the samples that `level(i)` gives. */
template <typename Sample, typename Level>
static __device__ __forceinline__ fl_run<uint32_t> fl_words_of(Level level)
{
    const auto half = [&](int h) -> uint32_t {
        if constexpr (sizeof(Sample) == 1)
            return __byte_perm(level(2 * h), level(2 * h + 1), 0x40);
        else
            return level(h);
    };
    fl_run<uint32_t> words;
#pragma unroll
    for (int w = 0; w < 4; w++)
        words.at[w] = __byte_perm(half(2 * w), half(2 * w + 1), 0x5410);
    return words;
}

constexpr int FL_RUN_THREADS = 128;

/* For kernels in which a thread has 16 bytes of each of `rows` rows. The blocks are small, so that a frame
 * spreads evenly over the GPU. */
template <typename Kernel, typename... Arguments>
static void fl_launch_over_runs(fl_stream *stream, Kernel kernel, const fl_plane_set &planes, int rows,
                                const Arguments &...arguments)
{
    const dim3 block(32, FL_RUN_THREADS / 32);
    const int row_bytes = planes.out[0].width * (planes.depth > 8 ? 2 : 1);
    fl_launch(stream, kernel,
              dim3(fl_divide_up(row_bytes, 16 * block.x), fl_divide_up(planes.out[0].height, rows * block.y),
                   planes.count),
              block, planes, arguments...);
}
