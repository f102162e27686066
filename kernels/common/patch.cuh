/* Several steps of a stencil in one pass over memory, on the GPU. A block holds a tile of the plane in its
 * registers: each thread a patch of it, lanes side by side and warps one under another. Each step spoils one
 * more ring of the tile, so tiles overlap by a halo, and each stores only its middle. */
#pragma once

#include "backend/launch.cuh"

template <int Columns, int Rows, int Warps> struct fl_tiling {
    static constexpr int columns = Columns, rows = Rows, warps = Warps, threads = 32 * Warps;
    static constexpr int width = 32 * Columns, height = Warps * Rows;

    /* Whole patches, so that each row of one is a single aligned load. */
    static __host__ __device__ int halo_across(int steps)
    {
        return fl_divide_up(steps, Columns) * Columns;
    }

    static dim3 grid(fl_plane plane, int steps)
    {
        const int across = 2 * halo_across(steps), down = 2 * steps;
        return dim3(fl_max(fl_divide_up(plane.width - across, width - across), 1),
                    fl_max(fl_divide_up(plane.height - down, height - down), 1));
    }
};

/* Where this thread's patch lies. It may reach past the plane's right and bottom. */
template <typename Tiling> struct fl_patch {
    int x, y;
    int rows_inside;              /* From the first; 0 or fewer if the patch is wholly outside. */
    int first_stored, end_stored; /* The rows that this block is to store. */

    __device__ fl_patch(fl_plane plane, int steps)
    {
        const int halo = Tiling::halo_across(steps);
        const int column = threadIdx.x % 32 * Tiling::columns, row = threadIdx.x / 32 * Tiling::rows;
        x = blockIdx.x * (Tiling::width - 2 * halo) + column;
        y = blockIdx.y * (Tiling::height - 2 * steps) + row;
        rows_inside = x < plane.width ? plane.height - y : 0;
        /* The plane's own edges spoil nothing. */
        const bool stores = (blockIdx.x == 0 || column >= halo) &&
                            (blockIdx.x == gridDim.x - 1 || column < Tiling::width - halo);
        first_stored = blockIdx.y == 0 ? 0 : steps - row;
        end_stored = blockIdx.y == gridDim.y - 1 ? Tiling::rows : Tiling::height - steps - row;
        end_stored = stores ? fl_min(end_stored, rows_inside) : 0;
    }

    /* Zeros outside the plane, except that a row's last run comes whole. */
    template <typename Sample> __device__ fl_run<Sample, Tiling::columns> load(fl_plane plane, int row) const
    {
        return row < rows_inside ? fl_load_run<Sample, Tiling::columns>(plane, x, y + row)
                                 : fl_run<Sample, Tiling::columns>{};
    }

    __device__ bool stores(int row) const
    {
        return row >= first_stored && row < end_stored;
    }

    /* For our own planes, whose padding may be written. */
    template <typename Sample>
    __device__ void store_whole(fl_plane plane, int row, const fl_run<Sample, Tiling::columns> &run) const
    {
        *reinterpret_cast<fl_run<Sample, Tiling::columns> *>(fl_row_of<Sample>(plane, y + row) + x) = run;
    }
};

/* What the lane beside this one passes. At the tile's edge, a lane gets its own value. */
template <typename Value> static __device__ __forceinline__ Value fl_from_left(Value value)
{
    return __shfl_up_sync(~0U, value, 1);
}

template <typename Value> static __device__ __forceinline__ Value fl_from_right(Value value)
{
    return __shfl_down_sync(~0U, value, 1);
}

/* Shared memory through which each warp shows one row of its patches to another. A barrier has to stand
 * between showing and looking, and between looking and showing again. */
template <typename Value, typename Tiling> struct fl_seam {
    using row = fl_run<Value, Tiling::columns>;
    Value values[Tiling::warps][Tiling::columns][32];

    __device__ void show(const row &shown)
    {
#pragma unroll
        for (int c = 0; c < Tiling::columns; c++)
            values[threadIdx.x / 32][c][threadIdx.x % 32] = shown.at[c];
    }

    /* -1 is the warp above, and 1 the one below. At the tile's edge, a warp gets its own row. */
    __device__ row look(int direction) const
    {
        const int warp = fl_clamp(int(threadIdx.x / 32) + direction, 0, Tiling::warps - 1);
        row seen;
#pragma unroll
        for (int c = 0; c < Tiling::columns; c++)
            seen.at[c] = values[warp][c][threadIdx.x % 32];
        return seen;
    }
};
