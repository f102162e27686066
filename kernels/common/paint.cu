#include "common/paint.h"

#include "backend/launch.cuh"

/* Calls `use(x, y)` for each sample of the rectangle, shared among a block's row of threads. */
template <typename Use> static __device__ __forceinline__ void for_samples(fl_rect rect, Use use)
{
    for (int i = threadIdx.x; i < rect.width * rect.height; i += blockDim.x)
        use(rect.x + i % rect.width, rect.y + i / rect.width);
}

template <typename Sample>
static __global__ void copy_planes(const __grid_constant__ fl_picture to,
                                   const __grid_constant__ fl_picture from)
{
    const fl_plane out = to.planes[blockIdx.z], in = from.planes[blockIdx.z];
    const int x = fl_thread_x() * fl_run<Sample>::count, y = fl_thread_y();
    if (x < out.width && y < out.height)
        fl_store_run(out, x, y, fl_load_run<Sample>(in, x, y));
}

/* A block for each stroke of each region, in each plane. Where strokes cross, both write the same. */
static __global__ void outline(const __grid_constant__ fl_picture out, const fl_regions *regions,
                               const __grid_constant__ fl_pen pen)
{
    const int p = blockIdx.z;
    if (blockIdx.y >= regions->count || !out.planes[p].data)
        return;
    for_samples(fl_outline_stroke(regions->items[blockIdx.y], blockIdx.x, pen.thickness, &out.format, p),
                [&](int x, int y) {
                    fl_store(fl_row(out.planes[p], y), x, fl_sample_bytes(&out.format), pen.levels.at[p]);
                });
}

void fl_outline_cuda(fl_stream *stream, const fl_work *work, const fl_regions *regions, fl_pen pen)
{
    const int bytes = fl_sample_bytes(&work->in.format), planes = fl_plane_count(&work->out.format);
    fl_launch_over(stream, bytes == 1 ? copy_planes<uint8_t> : copy_planes<uint16_t>,
                   fl_runs_of(&work->out.format), work->out, work->in);
    fl_launch(stream, outline, dim3(4, FL_MAX_BOXES, planes), 256, work->out, regions, pen);
}

/* A warp for each square of each plane. */
static __global__ void pixelate(const __grid_constant__ fl_picture out, const __grid_constant__ fl_picture in,
                                fl_plane mask, int size)
{
    const int column = blockIdx.x, row = fl_thread_y(), p = blockIdx.z, bytes = fl_sample_bytes(&in.format);
    if (row * size >= mask.height || !out.planes[p].data)
        return;
    bool is_hidden = false;
    for_samples(fl_square_in(mask, column, row, size, 0, 0),
                [&](int x, int y) { is_hidden |= fl_row(mask, y)[x]; });
    is_hidden = __any_sync(~0U, is_hidden);

    const fl_rect square =
        fl_square_in(in.planes[p], column, row, size, fl_shift_x(&in.format, p), fl_shift_y(&in.format, p));
    const int count = square.width * square.height;
    int sum = 0;
    if (is_hidden)
        for_samples(square, [&](int x, int y) { sum += fl_load(fl_row(in.planes[p], y), x, bytes); });
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_xor_sync(~0U, sum, distance);
    for_samples(square, [&](int x, int y) {
        fl_store(fl_row(out.planes[p], y), x, bytes,
                 is_hidden ? (sum + count / 2) / count : fl_load(fl_row(in.planes[p], y), x, bytes));
    });
}

void fl_pixelate_cuda(fl_stream *stream, const fl_work *work, fl_plane mask, int size)
{
    fl_launch_over(stream, pixelate,
                   dim3(32 * fl_divide_up(mask.width, size), fl_divide_up(mask.height, size),
                        fl_plane_count(&work->out.format)),
                   work->out, work->in, mask, size);
}
