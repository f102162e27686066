#include "common/thumbnail.h"

#include "backend/launch.cuh"

constexpr int THREADS = 128, SHARE = 8, STRIP = THREADS * SHARE;

using column_sums = fl_run<uint32_t, SHARE>;

template <typename Sample>
static __device__ __forceinline__ column_sums sum_columns(fl_plane plane, int x, int top, int height)
{
    constexpr int BATCH = 8; /* Rows whose loads are in flight together. */
    column_sums sums = {};
    for (int y = 0; y < height; y += BATCH) {
        fl_run<Sample, SHARE> rows[BATCH];
#pragma unroll
        for (int r = 0; r < BATCH; r++)
            rows[r] = fl_load_run<Sample, SHARE>(plane, x, top + min(y + r, height - 1));
#pragma unroll
        for (int r = 0; r < BATCH; r++) {
            const uint32_t counts = y + r < height;
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                sums.at[i] += counts * rows[r].at[i];
        }
    }
    return sums;
}

/* A block for each `cells_in_strip` cells of a row: its threads sum down, and then across. */
template <typename Sample, bool IsRgb>
static __global__ void reduce(uint16_t *samples, fl_thumbnail shape, const __grid_constant__ fl_picture in,
                              int cells_in_strip)
{
    __shared__ uint32_t columns[STRIP];
    const int first = blockIdx.x * cells_in_strip, count = min(cells_in_strip, shape.columns - first);
    const int left = first * shape.cell_width, skipped = left % SHARE, top = blockIdx.y * shape.cell_height;
    const int x = left - skipped + threadIdx.x * SHARE;
    if (x < left + count * shape.cell_width) {
        column_sums luma = sum_columns<Sample>(in.planes[0], x, top, shape.cell_height);
        if (IsRgb) {
            const column_sums green = sum_columns<Sample>(in.planes[1], x, top, shape.cell_height),
                              blue = sum_columns<Sample>(in.planes[2], x, top, shape.cell_height);
#pragma unroll
            for (int i = 0; i < SHARE; i++)
                luma.at[i] = fl_thumbnail_luma(luma.at[i], green.at[i], blue.at[i]);
        }
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            columns[threadIdx.x * SHARE + i] = luma.at[i];
    }
    __syncthreads();
    for (int cell = threadIdx.x; cell < count; cell += THREADS) {
        uint32_t sum = 0;
        for (int i = 0; i < shape.cell_width; i++)
            sum += columns[skipped + cell * shape.cell_width + i];
        samples[blockIdx.y * shape.columns + first + cell] = fl_thumbnail_sample(shape, sum);
    }
}

void fl_thumbnail_cuda(fl_stream *stream, uint16_t *samples, fl_thumbnail shape, const fl_picture *in)
{
    /* A strip starts at the whole load that holds its first column. */
    const int cells_in_strip = (STRIP - SHARE) / shape.cell_width;
    const bool is_rgb = in->format.model == FL_RGB;
    fl_launch(stream,
              in->format.depth == 8 ? (is_rgb ? reduce<uint8_t, true> : reduce<uint8_t, false>)
                                    : (is_rgb ? reduce<uint16_t, true> : reduce<uint16_t, false>),
              dim3(fl_divide_up(shape.columns, cells_in_strip), shape.rows), THREADS, samples, shape, *in,
              cells_in_strip);
}
