#include "filters/denoise/denoise.h"

#include "common/patch.cuh"
#include "filters/denoise/noise.h"

/* A thread slides down ROWS rows of COLUMNS samples. A warp's first and last lane only serve their
 * neighbours. With 13 rows, all of 1080p 4:2:0 is on an H100 at once. */
enum { COLUMNS = 4, ROWS = 13, WARP_WIDTH = 30 * COLUMNS, WARPS = 4 };

static_assert(FL_DENOISE_CELLS == 32, "a warp reads a patch");

/* A warp for each patch. */
static __global__ void read_patches(const __grid_constant__ fl_denoise_job job)
{
    const fl_denoise_plane &plane = job.planes[blockIdx.z];
    const int index = fl_thread_y();
    if (index >= fl_denoise_patch_count(plane.in))
        return;
    fl_denoise_reading sum =
        fl_denoise_read_cell(&plane, fl_denoise_patch_at(plane.in, index), threadIdx.x, job.depth);
#pragma unroll
    for (int distance = 16; distance; distance /= 2) {
        sum.grain += __shfl_xor_sync(~0U, sum.grain, distance);
        sum.flicker += __shfl_xor_sync(~0U, sum.flicker, distance);
        sum.smooth_cells += __shfl_xor_sync(~0U, sum.smooth_cells, distance);
    }
    if (threadIdx.x == 0)
        fl_denoise_note_patch(plane.noise, index, sum);
}

/* A block for each plane, with a row of threads for grain and one for flicker. */
static __global__ void set_limits(const __grid_constant__ fl_denoise_job job)
{
    __shared__ __align__(16) int readings[2][FL_DENOISE_PATCHES];
    __shared__ int quartiles[2];
    const fl_denoise_plane &plane = job.planes[blockIdx.x];
    const int index = threadIdx.x, kind = threadIdx.y;
    readings[kind][index] = index < fl_denoise_patch_count(plane.in)
                                ? (kind ? plane.noise->flicker : plane.noise->grain)[index]
                                : int(FL_DENOISE_NO_READING);
    if (index == 0)
        quartiles[kind] = 0;
    __syncthreads();
    const int quiet = fl_denoise_if_quiet(readings[kind], FL_DENOISE_PATCHES, index);
    if (quiet)
        atomicMax(&quartiles[kind], quiet);
    __syncthreads();
    if (index == 0 && kind == 0)
        fl_denoise_set_limits(&job, plane.noise, quartiles[0], quartiles[1]);
}

template <typename Sample> static __device__ __forceinline__ int sample_in(uint2 run, int index)
{
    return sizeof(Sample) == 1 ? __byte_perm(run.x, 0, 0x4440 + index) & 0xff
                               : __byte_perm(run.x, run.y, 0x10 + 0x22 * index) & 0xffff;
}

/* A thread's columns, which may lie outside the plane. It loads the nearest run that is inside, and picks
 * from that so as to repeat the border. */
struct columns {
    int loaded, picks[COLUMNS];

    __device__ columns(int x, int width) : loaded(fl_clamp(x, 0, (width - 1) / COLUMNS * COLUMNS))
    {
#pragma unroll
        for (int c = 0; c < COLUMNS; c++)
            picks[c] = fl_clamp(x + c, 0, width - 1) - loaded;
    }

    template <typename Sample> __device__ uint2 load(fl_plane plane, int y) const
    {
        const Sample *from = fl_row_of<Sample>(plane, y) + loaded;
        return sizeof(Sample) == 1 ? make_uint2(*reinterpret_cast<const unsigned *>(from), 0)
                                   : *reinterpret_cast<const uint2 *>(from);
    }

    template <typename Sample> __device__ int pick(uint2 run, int c) const
    {
        return sample_in<Sample>(run, picks[c]);
    }
};

/* A thread's part of a row, from at[1] on, between what the lanes beside it hold. */
struct wide_row {
    fl_lane at[COLUMNS + 2];

    __device__ void fetch_neighbours()
    {
        at[0] = fl_from_left(at[COLUMNS]);
        at[COLUMNS + 1] = fl_from_right(at[1]);
    }
};

/* What a thread knows of one row. It is loaded, unpacked, stirred and finished, a step apart. */
struct row {
    uint2 samples, averages;
    wide_row values, stirs;
    fl_lane changes[COLUMNS];
};

template <typename Sample>
static __device__ __forceinline__ void unpack(row &own, const columns &mine, int depth)
{
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
        own.values.at[c + 1] = fl_denoise_value(mine.pick<Sample>(own.samples, c), depth);
        own.changes[c] = fl_denoise_change(own.values.at[c + 1], mine.pick<uint16_t>(own.averages, c));
    }
}

static __device__ __forceinline__ void stir(const row &above, row &own, const row &below)
{
    wide_row blurred;
#pragma unroll
    for (int c = 0; c < COLUMNS; c++)
        blurred.at[c + 1] = fl_denoise_blur(above.changes[c], own.changes[c], below.changes[c]);
    blurred.fetch_neighbours();
#pragma unroll
    for (int c = 1; c <= COLUMNS; c++)
        own.stirs.at[c] =
            fl_denoise_stir(fl_denoise_blur(blurred.at[c - 1], blurred.at[c], blurred.at[c + 1]));
    own.stirs.fetch_neighbours();
    own.values.fetch_neighbours();
}

/* x is inside the plane. The state's rows have padding, which may be written. */
template <typename Sample>
static __device__ __forceinline__ void finish(const fl_denoise_plane &plane, int x, int y, const row &above,
                                              const row &own, const row &below, unsigned last_gains,
                                              fl_denoise_limits limits, int depth)
{
    fl_run<Sample, COLUMNS> out;
    fl_run<uint16_t, COLUMNS> after;
    fl_run<uint8_t, COLUMNS> gains;
    const auto stirred = [&](int c) { return above.stirs.at[c] + own.stirs.at[c] + below.stirs.at[c]; };
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
        const fl_lane gain =
            fl_denoise_gain(last_gains >> 8 * c & 0xff, stirred(c) + stirred(c + 1) + stirred(c + 2), limits);
        const fl_lane pull = fl_denoise_pull(&above.values.at[c + 1], &own.values.at[c + 1],
                                             &below.values.at[c + 1], limits.reach);
        const fl_lane average = fl_denoise_average(sample_in<uint16_t>(own.averages, c), own.values.at[c + 1],
                                                   pull, gain, limits);
        gains.at[c] = gain;
        after.at[c] = average;
        out.at[c] = fl_denoise_sample(average, sample_in<Sample>(own.samples, c), depth);
    }
    *reinterpret_cast<decltype(gains) *>(fl_row(plane.gains, y) + x) = gains;
    *reinterpret_cast<decltype(after) *>(fl_row16(plane.after, y) + x) = after;
    fl_store_run(plane.out, x, y, out);
}

template <typename Sample>
static __global__ void __launch_bounds__(32 * WARPS) denoise(const __grid_constant__ fl_denoise_job job)
{
    const fl_denoise_plane &plane = job.planes[blockIdx.z];
    const int width = plane.in.width, height = plane.in.height, depth = sizeof(Sample) == 1 ? 8 : job.depth;
    const int left = blockIdx.x * WARP_WIDTH, top = fl_thread_y() * ROWS, bottom = fl_min(top + ROWS, height);
    if (left >= width || top >= height)
        return;
    const int x = left + (int(threadIdx.x) - 1) * COLUMNS;
    const bool stores = threadIdx.x > 0 && threadIdx.x < 31 && x < width;
    const columns mine(x, width);
    const fl_denoise_limits limits = plane.noise->limits;
    const auto load = [&](int y) {
        const int inside = fl_clamp(y, 0, height - 1);
        return row{ mine.load<Sample>(plane.in, inside), mine.load<uint16_t>(plane.before, inside) };
    };
    /* Only its own, since other threads write theirs meanwhile. */
    const auto load_gains = [&](int y) {
        return stores && y < bottom ? mine.load<uint8_t>(plane.gains, y).x : 0;
    };

    row above = load(top - 2), own = load(top - 1), below = load(top), newest = load(top + 1);
    row loading = load(top + 2);
    unsigned next_gains = load_gains(top);
    unpack<Sample>(above, mine, depth);
    unpack<Sample>(own, mine, depth);
    unpack<Sample>(below, mine, depth);
    unpack<Sample>(newest, mine, depth);
    stir(above, own, below);
    stir(own, below, newest);
    /* Unrolled, this would be tens of kilobytes of instructions, each fetched to run just once. */
#pragma unroll 1
    for (int y = top; y < bottom; y++) {
        const unsigned last_gains = next_gains;
        next_gains = load_gains(y + 1);
        above = own;
        own = below;
        below = newest;
        newest = loading;
        loading = load(y + 3);
        unpack<Sample>(newest, mine, depth);
        stir(own, below, newest);
        if (stores)
            finish<Sample>(plane, x, y, above, own, below, last_gains, limits, depth);
    }
}

void fl_denoise_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_denoise_job job = fl_denoise_job_for(work);
    const fl_plane largest = job.planes[0].in;
    fl_launch_over(stream, read_patches, dim3(FL_DENOISE_CELLS, FL_DENOISE_PATCHES, job.plane_count), job);
    fl_launch(stream, set_limits, job.plane_count, dim3(FL_DENOISE_PATCHES, 2), job);
    const dim3 grid(fl_divide_up(largest.width, WARP_WIDTH), fl_divide_up(largest.height, WARPS * ROWS),
                    job.plane_count);
    fl_launch(stream, job.depth == 8 ? denoise<uint8_t> : denoise<uint16_t>, grid, dim3(32, WARPS), job);
}
