#include "filters/clahe/clahe.h"

#include "backend/launch.cuh"

/* Short runs keep a warp's look-ups within few tables. */
enum { MAPPED_RUN = 4 };

/* Neighbouring pixels: their luma alone, or their R, G and B. */
template <typename Sample, int Planes, int Count> struct pixels {
    fl_run<Sample, Count> runs[Planes];

    __device__ pixels(const fl_clahe_job &job, int x, int y)
    {
#pragma unroll
        for (int p = 0; p < Planes; p++)
            runs[p] = fl_load_run<Sample, Count>(job.in[p], x, y);
    }

    __device__ int luma(int i) const
    {
        if constexpr (Planes == 3)
            return fl_luma_of_rgb(runs[0].at[i], runs[1].at[i], runs[2].at[i]);
        else
            return runs[0].at[i];
    }
};

/* The grid's x counts a tile's blocks, and its y the tiles. A block has a thread for each bin. */
template <typename Sample, int Planes>
static __global__ void count_levels(const __grid_constant__ fl_clahe_job job, int *all_counts)
{
    constexpr int length = fl_run<Sample>::count;
    __shared__ int counts[FL_CLAHE_BINS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    const fl_rect tile = fl_clahe_tile(&job, blockIdx.y);
    const int left = tile.x / length * length, right = tile.x + tile.width,
              runs_across = fl_divide_up(right - left, length);
    for (int run = fl_thread_x(); run < runs_across * tile.height; run += gridDim.x * FL_CLAHE_BINS) {
        const int x = left + run % runs_across * length;
        const pixels<Sample, Planes, length> loaded(job, x, tile.y + run / runs_across);
#pragma unroll
        for (int i = 0; i < length; i++)
            if (x + i >= tile.x && x + i < right)
                atomicAdd(&counts[fl_clahe_bin(&job, loaded.luma(i))], 1);
    }
    __syncthreads();
    all_counts[(blockIdx.y * gridDim.x + blockIdx.x) * FL_CLAHE_BINS + threadIdx.x] = counts[threadIdx.x];
}

/* Of the bins before `end`. Each warp works it out for itself, which needs no barrier. */
static __device__ __forceinline__ int limited_sum(const fl_clahe_job &job, const int *weights, int lift,
                                                  int end)
{
    int sum = 0;
#pragma unroll
    for (int first = 0; first < FL_CLAHE_BINS; first += 32) {
        const int bin = first + threadIdx.x % 32;
        sum += bin < end ? fl_clahe_limited(&job, weights[bin], lift) : 0;
    }
#pragma unroll
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_xor_sync(~0U, sum, distance);
    return sum;
}

/* A block for each tile, and a thread for each bin. */
static __global__ void update_tables(const __grid_constant__ fl_clahe_job job, const int *all_counts,
                                     int blocks_per_tile)
{
    __shared__ int weights[FL_CLAHE_BINS];
    const int tile = blockIdx.x, bin = threadIdx.x;
    int count = 0;
#pragma unroll 8
    for (int block = 0; block < blocks_per_tile; block++)
        count += all_counts[(tile * blocks_per_tile + block) * FL_CLAHE_BINS + bin];
    weights[bin] = fl_clahe_weight(&job, count, fl_clahe_tile(&job, tile));
    __syncthreads();

    int lift = 0;
    for (int step = FL_CLAHE_EVEN; step; step /= 2)
        if (limited_sum(job, weights, lift + step - 1, job.bin_count) < job.bin_count * FL_CLAHE_EVEN)
            lift += step;
    const int total = limited_sum(job, weights, lift, job.bin_count), first_of_warp = bin / 32 * 32;
    int below = limited_sum(job, weights, lift, first_of_warp);
    for (int earlier = first_of_warp; earlier < bin; earlier++)
        below += fl_clahe_limited(&job, weights[earlier], lift);
    if (bin < job.bin_count)
        fl_clahe_update_bin(&job, &job.tables[tile], bin, fl_clahe_limited(&job, weights[bin], lift), below,
                            total);
}

template <typename Sample>
static __device__ __forceinline__ float look_up(const fl_clahe_job &job, fl_clahe_between rows, int column,
                                                int luma)
{
    const fl_clahe_table &upper = job.tables[rows.first * job.across.tiles + column],
                         &lower = job.tables[rows.second * job.across.tiles + column];
    const int bin = fl_clahe_bin(&job, luma);
    const float start = fl_blend(__ldg(&upper.starts[bin]), __ldg(&lower.starts[bin]), rows.share);
    if constexpr (sizeof(Sample) == 1)
        return start;
    else
        return start + fl_blend(__ldg(&upper.slopes[bin]), __ldg(&lower.slopes[bin]), rows.share) *
                           fl_clahe_rest(&job, luma);
}

template <typename Sample, int Planes> static __global__ void map(const __grid_constant__ fl_clahe_job job)
{
    const int x = fl_thread_x() * MAPPED_RUN, y = fl_thread_y();
    if (x >= job.across.pixels || y >= job.down.pixels)
        return;
    const fl_clahe_between rows = fl_clahe_locate(job.down, y);
    pixels<Sample, Planes, MAPPED_RUN> own(job, x, y);
#pragma unroll
    for (int i = 0; i < MAPPED_RUN; i++) {
        const fl_clahe_between columns = fl_clahe_locate(job.across, fl_min(x + i, job.across.pixels - 1));
        const int luma = own.luma(i);
        const float mapped = fl_blend(look_up<Sample>(job, rows, columns.first, luma),
                                      look_up<Sample>(job, rows, columns.second, luma), columns.share);
        if constexpr (Planes == 3) {
            const int brightest = fl_max(fl_max(own.runs[0].at[i], own.runs[1].at[i]), own.runs[2].at[i]);
            const float factor = fl_clahe_rgb_factor(&job, luma, brightest, mapped);
#pragma unroll
            for (int p = 0; p < Planes; p++)
                own.runs[p].at[i] = fl_round_level(float(own.runs[p].at[i]) * factor, job.white);
        } else {
            own.runs[0].at[i] = fl_clahe_new_luma(&job, luma, mapped);
        }
    }
#pragma unroll
    for (int p = 0; p < Planes; p++)
        if (job.out[p].data)
            fl_store_run(job.out[p], x, y, own.runs[p]);
}

template <typename Sample, int Planes>
static void launch(fl_stream *stream, const fl_clahe_job &job, int *counts)
{
    const int tiles = job.across.tiles * job.down.tiles, blocks_per_tile = fl_clahe_blocks_per_tile(tiles);
    fl_launch(stream, count_levels<Sample, Planes>, dim3(blocks_per_tile, tiles), FL_CLAHE_BINS, job, counts);
    fl_launch(stream, update_tables, tiles, FL_CLAHE_BINS, job, counts, blocks_per_tile);
    fl_launch_over(stream, map<Sample, Planes>,
                   dim3(fl_divide_up(job.across.pixels, MAPPED_RUN), job.down.pixels), job);
}

void fl_clahe_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_clahe_job job = fl_clahe_job_for(work);
    int *counts = static_cast<int *>(work->scratch);
    if (job.bin_shift == 0)
        (job.is_rgb ? launch<uint8_t, 3> : launch<uint8_t, 1>)(stream, job, counts);
    else
        (job.is_rgb ? launch<uint16_t, 3> : launch<uint16_t, 1>)(stream, job, counts);
}
