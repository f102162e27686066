#include "filters/median/median.h"

#include "common/neighbours.cuh"

constexpr int ROWS = 4;

/* A sample of the run's first half beside its match in the second, so that a pair's neighbours are pairs too.
 * A byte fills its 16 bits twice over, which keeps the order. */
template <typename Sample>
static __device__ __forceinline__ int pair_at(const fl_ringed_runs<Sample, ROWS> &in, int row, int column)
{
    const int match = column + in.count / 2;
    const int bytes = 0x11 * in.first_byte_of(column) + 0x1100 * (4 + in.first_byte_of(match));
    return __byte_perm(in.word_of(row, column), in.word_of(row, match),
                       bytes + (sizeof(Sample) - 1) * 0x1010);
}

template <typename Sample, int Pairs>
static __device__ __forceinline__ fl_run<uint32_t> words_of(const int (&pairs)[Pairs])
{
    fl_run<uint32_t> words;
#pragma unroll
    for (int w = 0; w < 2; w++) {
        const int *from = pairs + w * Pairs / 2;
        uint32_t first = from[0], second = from[1];
        if constexpr (sizeof(Sample) == 1) {
            first = __byte_perm(from[0], from[1], 0x6240);
            second = __byte_perm(from[2], from[3], 0x6240);
        }
        words.at[w] = __byte_perm(first, second, 0x5410);
        words.at[w + 2] = __byte_perm(first, second, 0x7632);
    }
    return words;
}

template <typename Sample> static __global__ void median_3x3(const __grid_constant__ fl_plane_set planes)
{
    constexpr int pairs = fl_run<Sample>::count / 2;
    const fl_plane out = planes.out[blockIdx.z];
    const int x = fl_thread_x() * fl_run<Sample>::count, top = fl_thread_y() * ROWS;
    if (x >= out.width || top >= out.height)
        return;
    const fl_ringed_runs<Sample, ROWS> in(planes.in[blockIdx.z], x, top);
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        fl_sorted columns[pairs + 2];
        int medians[pairs];
#pragma unroll
        for (int i = -1; i <= pairs; i++) {
            /* Two rows in turn compare the same two samples first. */
            const int inner = r | 1, outer = r % 2 ? r + 1 : r - 1;
            columns[i + 1] = fl_median_sort(pair_at(in, inner - 1, i), pair_at(in, inner, i),
                                            pair_at(in, outer, i), sizeof(Sample));
        }
#pragma unroll
        for (int i = 0; i < pairs; i++)
            medians[i] = fl_median_of_nine(columns[i | 1], columns[(i | 1) + 1], columns[i % 2 ? i + 2 : i],
                                           sizeof(Sample));
        if (top + r < out.height)
            fl_store_words<Sample>(out, x, top + r, words_of<Sample>(medians));
    }
}

template <typename Sample> using median_tile = fl_wide_tile<Sample, FL_MEDIAN_MOST_RADIUS + 1>;

template <typename Sample>
static __global__ void __launch_bounds__(median_tile<Sample>::threads)
    median_search(const __grid_constant__ fl_plane_set planes, fl_radii radii)
{
    using tile = median_tile<Sample>;
    __shared__ tile samples;
    const Sample *centre = samples.load(planes.in[blockIdx.z]);
    if (!tile::is_inside(planes.out[blockIdx.z]))
        return;
    int medians[tile::share] = {};
    for (int bit = 1 << (planes.depth - 1); bit; bit >>= 1) {
        int below[tile::share] = {};
        for (int dy = -radii.down; dy <= radii.down; dy++)
            for (int dx = -radii.across; dx <= radii.across; dx++)
#pragma unroll
                for (int r = 0; r < tile::share; r++)
                    below[r] += uint32_t(centre[(dy + r) * tile::pitch + dx] - (medians[r] | bit)) >> 31;
#pragma unroll
        for (int r = 0; r < tile::share; r++)
            medians[r] = fl_median_settle(medians[r] | bit, bit, below[r], radii);
    }
#pragma unroll
    for (int r = 0; r < tile::share; r++)
        tile::store(planes.out[blockIdx.z], r, medians[r]);
}

template <typename Sample> static void launch(fl_stream *stream, const fl_plane_set &planes, fl_radii radii)
{
    if (fl_median_is_3x3(radii))
        fl_launch_over_runs(stream, median_3x3<Sample>, planes, ROWS);
    else
        fl_launch(stream, median_search<Sample>, median_tile<Sample>::grid(planes),
                  median_tile<Sample>::threads, planes, radii);
}

void fl_median_cuda(fl_stream *stream, const fl_plane_set *planes, fl_radii radii)
{
    if (planes->count)
        (planes->depth == 8 ? launch<uint8_t> : launch<uint16_t>)(stream, *planes, radii);
}
