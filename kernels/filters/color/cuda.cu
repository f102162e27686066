#include "filters/color/color.h"

#include "common/words.cuh"

constexpr int ROWS = 2;

/* The planes may differ in size, and the first is the largest. Those from `first_chroma` on are chroma. */
template <typename Sample>
static __global__ void __launch_bounds__(FL_RUN_THREADS, 8)
    look_up(const __grid_constant__ fl_plane_set planes, const Sample *tables, int first_chroma)
{
    const fl_plane in = planes.in[blockIdx.z], out = planes.out[blockIdx.z];
    const int x = fl_thread_x() * fl_run<Sample>::count, top = fl_thread_y() * ROWS;
    if (blockIdx.x * blockDim.x * fl_run<Sample>::count >= in.width ||
        blockIdx.y * blockDim.y * ROWS >= in.height)
        return; /* The whole block, so none is missed at the barrier. */
    const Sample *table = tables + (int(blockIdx.z) >= first_chroma ? 1 << 8 * sizeof(Sample) : 0);

    fl_run<uint32_t> runs[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        runs[r] = fl_load_words<Sample>(in, x < in.width ? x : 0, fl_min(top + r, in.height - 1));
    if constexpr (sizeof(Sample) == 1) {
        /* A loop keeps the compiler from waiting for the table before it has asked for the samples. */
        constexpr int table_words = 256 / 4;
        __shared__ uint32_t near_table[table_words];
#pragma unroll 1
        for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < table_words; i += blockDim.x * blockDim.y)
            near_table[i] = reinterpret_cast<const uint32_t *>(table)[i];
        __syncthreads();
        table = reinterpret_cast<const Sample *>(near_table);
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (x < in.width && top + r < in.height)
            fl_store_words<Sample>(out, x, top + r, fl_words_of<Sample>([&](int i) {
                                       return table[fl_sample_of<Sample>(runs[r], i)];
                                   }));
}

template <typename Sample>
static __global__ void adjust_rgb(fl_picture out, fl_picture in, const Sample *__restrict__ table,
                                  float saturation)
{
    constexpr int count = fl_run<Sample>::count;
    const int x = fl_thread_x() * count, y = fl_thread_y(), white = fl_white(&in.format);
    if (x >= in.format.width || y >= in.format.height)
        return;
    fl_run<uint32_t> rgb[3];
    int luma[count], new_luma[count];
#pragma unroll
    for (int p = 0; p < 3; p++)
        rgb[p] = fl_load_words<Sample>(in.planes[p], x, y);
    const auto level = [&](int p, int i) { return fl_sample_of<Sample>(rgb[p], i); };
#pragma unroll
    for (int i = 0; i < count; i++) {
        luma[i] = fl_luma_of_rgb(level(0, i), level(1, i), level(2, i));
        new_luma[i] = table[luma[i]];
    }
#pragma unroll
    for (int p = 0; p < 3; p++) {
        const auto adjusted = [&](int i) {
            return fl_color_component(level(p, i), luma[i], new_luma[i], saturation, white);
        };
        if (out.planes[p].data)
            fl_store_words<Sample>(out.planes[p], x, y, fl_words_of<Sample>(adjusted));
    }
}

template <typename Sample> static void launch(fl_stream *stream, const fl_work *work)
{
    const Sample *tables = static_cast<const Sample *>(work->state);
    if (work->in.format.model == FL_RGB) {
        const dim3 runs = fl_runs_of(&work->in.format);
        fl_launch_over(stream, adjust_rgb<Sample>, dim3(runs.x, runs.y), work->out, work->in, tables,
                       static_cast<const fl_color_curves *>(work->planned)->lines[FL_CHROMA_CURVE].slope);
        return;
    }
    fl_plane_set planes = fl_work_planes(work, false);
    const fl_plane_set chroma = fl_work_planes(work, true);
    const int first_chroma = planes.count;
    for (int p = 0; p < chroma.count; p++) {
        planes.in[planes.count] = chroma.in[p];
        planes.out[planes.count++] = chroma.out[p];
    }
    fl_launch_over_runs(stream, look_up<Sample>, planes, ROWS, tables, first_chroma);
}

void fl_color_cuda(fl_stream *stream, const fl_work *work)
{
    (work->in.format.depth == 8 ? launch<uint8_t> : launch<uint16_t>)(stream, work);
}
