/* A thread's samples with their neighbours, and the border repeated: in registers for 3x3, and in shared
 * memory for more. */
#pragma once

#include "common/neighbours.h"
#include "common/tile.cuh"
#include "common/words.cuh"

/* 16 bytes of each of `Rows` rows, with a ring of one sample around them. They stay packed in words, and all
 * loads are in flight at once. */
template <typename Sample, int Rows> struct fl_ringed_runs {
    static constexpr int count = fl_run<Sample>::count, bits = 8 * sizeof(Sample), in_word = 32 / bits;
    fl_run<uint32_t> runs[Rows + 2];
    uint32_t left[Rows + 2], right[Rows + 2];

    /* x is a multiple of `count`; it and `top` are inside the plane. */
    __device__ __forceinline__ fl_ringed_runs(fl_plane plane, int x, int top)
    {
        const int before = fl_max(x - 1, 0), after = fl_min(x + count, plane.width - 1);
#pragma unroll
        for (int r = 0; r < Rows + 2; r++) {
            const Sample *row = fl_row_of<Sample>(plane, fl_clamp(top + r - 1, 0, plane.height - 1));
            runs[r] = *reinterpret_cast<const fl_run<uint32_t> *>(row + x);
            left[r] = row[before];
            right[r] = row[after];
        }
        if (x + count > plane.width)
            repeat_last(plane.width - x);
    }

    /* Rows run from -1 to `Rows`, and columns from -1 to `count`. */
    __device__ __forceinline__ uint32_t word_of(int row, int column) const
    {
        return column < 0        ? left[row + 1]
               : column == count ? right[row + 1]
                                 : runs[row + 1].at[column / in_word];
    }

    static constexpr __device__ int first_byte_of(int column)
    {
        return column < 0 ? 0 : column % in_word * sizeof(Sample);
    }

    __device__ __forceinline__ int at(int row, int column) const
    {
        return fl_sample_in<Sample>(word_of(row, column), first_byte_of(column));
    }

  private:
    __device__ __forceinline__ void repeat_last(int inside)
    {
#pragma unroll
        for (int w = 0; w < 4; w++) {
            const int kept = fl_max(inside - w * in_word, 0);
            const uint32_t outside = kept >= in_word ? 0 : ~0U << kept * bits;
#pragma unroll
            for (int r = 0; r < Rows + 2; r++)
                runs[r].at[w] = (runs[r].at[w] & ~outside) | (right[r] * (~0U / Sample(~0U)) & outside);
        }
    }
};

/* A block's part of a plane, and `Reach` samples around it: a multiple of 16. Each thread has `share`
 * samples, one under another. */
template <typename Sample, int Reach> struct fl_wide_tile {
    static constexpr int width = 64, height = 32, share = 4, threads = width * height / share;
    static constexpr int pitch = width + 2 * Reach;
    fl_run<Sample> runs[height + 2 * Reach][pitch / fl_run<Sample>::count];

    static dim3 grid(const fl_plane_set &planes)
    {
        return dim3(fl_divide_up(planes.in[0].width, width), fl_divide_up(planes.in[0].height, height),
                    planes.count);
    }

    /* Called by the whole block, and ends with a barrier. Returns this thread's first sample. */
    __device__ __forceinline__ const Sample *load(fl_plane plane)
    {
        fl_load_tile(runs, plane, int(blockIdx.x) * width - Reach, int(blockIdx.y) * height - Reach);
        return reinterpret_cast<const Sample *>(runs) + (Reach + threadIdx.x / width * share) * pitch +
               Reach + threadIdx.x % width;
    }

    static __device__ __forceinline__ int x()
    {
        return blockIdx.x * width + threadIdx.x % width;
    }

    static __device__ __forceinline__ int top()
    {
        return blockIdx.y * height + threadIdx.x / width * share;
    }

    static __device__ __forceinline__ bool is_inside(fl_plane plane)
    {
        return x() < plane.width && top() < plane.height;
    }

    /* By a thread that is inside. */
    static __device__ __forceinline__ void store(fl_plane plane, int row, int level)
    {
        if (top() + row < plane.height)
            fl_row_of<Sample>(plane, top() + row)[x()] = level;
    }
};
