#include "common/convolve.h"

#include "common/tile.cuh"

/* Small radii at 8 bits. A thread owns four columns and slides down them: dp2a sums across, two taps to an
 * instruction, and the last 2r + 1 sums wait in registers for the pass down. */

constexpr int TILE_WIDTH = 128, HALO = 16, WARPS = 4;
/* A warp sums 2r rows more than it finishes, so tall strips do less work. But those of a 1080p plane are too
 * few to keep a large GPU busy. */
constexpr int TALL_STRIP = 32, SHORT_STRIP = 8, SHORT_STRIP_RADIUS = 6, SHORT_STRIP_SAMPLES = 4 << 20;

template <int Radius> struct fused_taps {
    /* pairs[i] holds the weights at distances i - Radius - 1 and i - Radius. */
    uint32_t pairs[2 * Radius + 2];
    uint32_t down[Radius + 1];
    int16_t sharpening;
};

/* words[0] holds the thread's own four samples. */
template <int Radius>
static __device__ __forceinline__ void sum_across(uint32_t (&sums)[4], const uint32_t *words,
                                                  const fused_taps<Radius> &taps)
{
    constexpr int reach = (Radius + 3) / 4;
#pragma unroll
    for (int i = 0; i < 4; i++)
        sums[i] = 1U << (FL_ACROSS_SHIFT - 1);
#pragma unroll
    for (int w = -reach; w <= reach; w++) {
        const uint32_t word = words[w];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const int low = 4 * w - i + Radius + 1, high = low + 2;
            if (low >= 0 && low < 2 * Radius + 2)
                sums[i] = __dp2a_lo(taps.pairs[low], word, sums[i]);
            if (high >= 0 && high < 2 * Radius + 2)
                sums[i] = __dp2a_hi(taps.pairs[high], word, sums[i]);
        }
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        sums[i] >>= FL_ACROSS_SHIFT;
}

template <int Radius, bool Sharpens, int WarpRows>
static __global__ void __launch_bounds__(32 * WARPS)
    convolve_fused(const __grid_constant__ fl_plane_set planes,
                   const __grid_constant__ fused_taps<Radius> taps)
{
    constexpr int span = 2 * Radius + 1, row_words = (TILE_WIDTH + 2 * HALO) / 4;
    __shared__ fl_run<uint8_t> tile[WARPS * WarpRows + 2 * Radius][row_words / 4];
    const int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * WARPS * WarpRows;
    fl_load_tile(tile, planes.in[blockIdx.z], left - HALO, top - Radius);

    const fl_plane out = planes.out[blockIdx.z];
    const int lane = threadIdx.x % 32, first_row = threadIdx.x / 32 * WarpRows, x = left + 4 * lane;
    int rows_left = fl_min(WarpRows, out.height - top - first_row);
    if (x >= out.width || rows_left <= 0)
        return;
    const uint32_t *words = reinterpret_cast<const uint32_t *>(tile[first_row]) + HALO / 4 + lane;
    fl_plane row = { fl_row(out, top + first_row), 0, out.width, 1 };

    uint32_t window[span][4];
#pragma unroll
    for (int k = 0; k < span - 1; k++, words += row_words)
        sum_across(window[k], words, taps);
    for (;;) {
        /* Unrolled once round the window, so that every index is a register's name. */
#pragma unroll
        for (int oldest = 0; oldest < span; oldest++, words += row_words, row.data += out.pitch) {
            sum_across(window[(oldest + span - 1) % span], words, taps);
            fl_run<uint8_t, 4> result;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                uint32_t sum = taps.down[0] * window[(oldest + Radius) % span][i] +
                               (Sharpens ? 0 : 1U << (FL_DOWN_SHIFT - 1));
#pragma unroll
                for (int k = 1; k <= Radius; k++)
                    sum += taps.down[k] * (window[(oldest + Radius - k) % span][i] +
                                           window[(oldest + Radius + k) % span][i]);
                result.at[i] = Sharpens ? fl_unsharp_fixed(words[-Radius * row_words] >> 8 * i & 255,
                                                           fl_round_shift(sum, 16), taps.sharpening)
                                        : sum >> FL_DOWN_SHIFT;
            }
            fl_store_run(row, x, 0, result);
            if (--rows_left == 0)
                return;
        }
    }
}

template <int Radius, int WarpRows = TALL_STRIP>
static void launch_fused(fl_stream *stream, const fl_convolution *convolution, const fl_plane_set *planes)
{
    if constexpr (WarpRows == TALL_STRIP && Radius <= SHORT_STRIP_RADIUS)
        if (int64_t(planes->in[0].width) * planes->in[0].height * planes->count < SHORT_STRIP_SAMPLES)
            return launch_fused<Radius, SHORT_STRIP>(stream, convolution, planes);
    fused_taps<Radius> taps;
    for (int i = 0; i < 2 * Radius + 2; i++) {
        const uint16_t *weights = convolution->across.fixed;
        taps.pairs[i] = weights[abs(i - Radius - 1)] | uint32_t(weights[abs(i - Radius)]) << 16;
    }
    for (int k = 0; k <= Radius; k++)
        taps.down[k] = convolution->down.fixed[k];
    taps.sharpening = fl_fixed_sharpening(convolution->sharpening);
    const dim3 grid(fl_divide_up(planes->in[0].width, TILE_WIDTH),
                    fl_divide_up(planes->in[0].height, WARPS * WarpRows), planes->count);
    fl_launch(stream,
              convolution->sharpening != 0 ? convolve_fused<Radius, true, WarpRows>
                                           : convolve_fused<Radius, false, WarpRows>,
              grid, 32 * WARPS, *planes, taps);
}

/* Any radius and depth, in two passes through scratch memory. */

struct fixed_point {
    using sample = uint8_t;
    using between = uint16_t;
    using sum = uint32_t;
    static __device__ sum weight(const fl_taps &taps, int k)
    {
        return taps.fixed[k];
    }
    static __device__ between end_across(sum total)
    {
        return fl_round_shift(total, FL_ACROSS_SHIFT);
    }
    static __device__ sample end_down(sum total, int)
    {
        return fl_round_shift(total, FL_DOWN_SHIFT);
    }
    static __device__ sample sharpen(int level, sum total, float sharpening, int)
    {
        return fl_unsharp_fixed(level, fl_round_shift(total, 16), fl_fixed_sharpening(sharpening));
    }
};

struct floating_point {
    using sample = uint16_t;
    using between = float;
    using sum = float;
    static __device__ sum weight(const fl_taps &taps, int k)
    {
        return taps.real[k];
    }
    static __device__ between end_across(sum total)
    {
        return total;
    }
    static __device__ sample end_down(sum total, int white)
    {
        return fl_round_level(total, white);
    }
    static __device__ sample sharpen(int level, sum total, float sharpening, int white)
    {
        return fl_unsharp_real(level, total, sharpening, white);
    }
};

constexpr int LINE_THREADS = 128, LINE_SHARE = 4, LINE_WIDTH = LINE_THREADS * LINE_SHARE;

template <typename Math>
static __global__ void convolve_across(fl_plane out, fl_plane in, const __grid_constant__ fl_taps taps)
{
    using sum = typename Math::sum;
    __shared__ sum line[LINE_WIDTH + 2 * FL_MAX_RADIUS];
    const int left = blockIdx.x * LINE_WIDTH, y = blockIdx.y;
    const auto *from = fl_row_of<typename Math::sample>(in, y);
    for (int i = threadIdx.x; i < LINE_WIDTH + 2 * taps.radius; i += LINE_THREADS)
        line[i] = from[fl_clamp(left - taps.radius + i, 0, in.width - 1)];
    __syncthreads();

    const sum *centre = line + taps.radius + threadIdx.x;
    sum sums[LINE_SHARE] = {};
    for (int k = taps.radius; k >= 1; k--)
#pragma unroll
        for (int i = 0; i < LINE_SHARE; i++)
            sums[i] += Math::weight(taps, k) * (centre[i * LINE_THREADS - k] + centre[i * LINE_THREADS + k]);
#pragma unroll
    for (int i = 0; i < LINE_SHARE; i++) {
        const int x = left + i * LINE_THREADS + threadIdx.x;
        if (x < in.width)
            fl_row_of<typename Math::between>(out, y)[x] =
                Math::end_across(sums[i] + Math::weight(taps, 0) * centre[i * LINE_THREADS]);
    }
}

template <typename Math, bool Sharpens>
static __global__ void convolve_down(fl_plane out, fl_plane in, const __grid_constant__ fl_taps taps,
                                     int white, fl_plane original, float sharpening)
{
    using between = typename Math::between;
    using sum = typename Math::sum;
    constexpr int count = fl_run<between>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y();
    if (x >= out.width || y >= out.height)
        return;

    sum sums[count] = {};
    for (int k = taps.radius; k >= 1; k--) {
        const auto above = fl_load_run<between>(in, x, fl_max(y - k, 0));
        const auto below = fl_load_run<between>(in, x, fl_min(y + k, out.height - 1));
#pragma unroll
        for (int i = 0; i < count; i++)
            sums[i] += Math::weight(taps, k) * (sum(above.at[i]) + sum(below.at[i]));
    }
    const auto centre = fl_load_run<between>(in, x, y);
    fl_run<typename Math::sample, count> result;
    if constexpr (Sharpens)
        result = fl_load_run<typename Math::sample, count>(original, x, y);
#pragma unroll
    for (int i = 0; i < count; i++) {
        const sum total = sums[i] + Math::weight(taps, 0) * sum(centre.at[i]);
        result.at[i] =
            Sharpens ? Math::sharpen(result.at[i], total, sharpening, white) : Math::end_down(total, white);
    }
    fl_store_run(out, x, y, result);
}

template <typename Math>
static void launch_two_passes(fl_stream *stream, const fl_convolution *convolution,
                              const fl_plane_set *planes, void *scratch)
{
    const int width = planes->in[0].width, height = planes->in[0].height;
    const fl_plane between = { static_cast<uint8_t *>(scratch), fl_convolve_pitch(width, planes->depth),
                               width, height };
    for (int p = 0; p < planes->count; p++) {
        fl_launch(stream, convolve_across<Math>, dim3(fl_divide_up(width, LINE_WIDTH), height), LINE_THREADS,
                  between, planes->in[p], convolution->across);
        fl_launch_over(
            stream, convolution->sharpening != 0 ? convolve_down<Math, true> : convolve_down<Math, false>,
            dim3(fl_divide_up(width, fl_run<typename Math::between>::count), height), planes->out[p], between,
            convolution->down, (1 << planes->depth) - 1, planes->in[p], convolution->sharpening);
    }
}

void fl_convolve_cuda(fl_stream *stream, const fl_convolution *convolution, const fl_plane_set *planes,
                      void *scratch)
{
    const int radius = fl_max(convolution->across.radius, convolution->down.radius);
    if (planes->count == 0)
        return;
    if (planes->depth > 8)
        launch_two_passes<floating_point>(stream, convolution, planes, scratch);
    else if (!fl_convolve_is_fused(convolution, planes->depth))
        launch_two_passes<fixed_point>(stream, convolution, planes, scratch);
    else if (radius <= 3)
        launch_fused<3>(stream, convolution, planes);
    else if (radius <= 6)
        launch_fused<6>(stream, convolution, planes);
    else if (radius <= 9)
        launch_fused<9>(stream, convolution, planes);
    else
        launch_fused<FL_FUSED_RADIUS>(stream, convolution, planes);
}
