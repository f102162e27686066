/* What every kernel uses: launching, and moving 16 bytes of a row at a time. */
#pragma once

#include "backend/backend.h"
#include "base/picture.h"

template <typename... Parameters, typename... Arguments>
static void fl_launch(fl_stream *stream, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                      const Arguments &...arguments)
{
    kernel<<<grid, block, 0, static_cast<cudaStream_t>(fl_stream_cuda(stream))>>>(arguments...);
    fl_stream_note_launch(stream);
}

/* One thread for each of `size`; z counts planes. */
template <typename Kernel, typename... Arguments>
static void fl_launch_over(fl_stream *stream, Kernel kernel, dim3 size, const Arguments &...arguments)
{
    const dim3 block(32, 8);
    fl_launch(stream, kernel, dim3(fl_divide_up(size.x, block.x), fl_divide_up(size.y, block.y), size.z),
              block, arguments...);
}

/* A thread for each 16 bytes of each plane, as if all were as large as luma. A plane that is not to be
 * computed has no width, so its threads return as those past an edge do. */
static inline dim3 fl_runs_of(const fl_format *format)
{
    return dim3(fl_divide_up(format->width * fl_sample_bytes(format), 16), format->height,
                fl_plane_count(format));
}

static __device__ __forceinline__ int fl_thread_x()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ int fl_thread_y()
{
    return blockIdx.y * blockDim.y + threadIdx.y;
}

/* Neighbouring samples that one instruction loads or stores. */
template <typename Sample, int Count = 16 / sizeof(Sample)> struct alignas(Count * sizeof(Sample)) fl_run {
    static constexpr int count = Count;
    Sample at[Count];
};

template <typename Sample> static __device__ __forceinline__ Sample *fl_row_of(fl_plane plane, int y)
{
    return reinterpret_cast<Sample *>(fl_row(plane, y));
}

/* x is a multiple of Count and inside the row. Samples past the row's end are undefined. */
template <typename Sample, int Count = 16 / sizeof(Sample)>
static __device__ __forceinline__ fl_run<Sample, Count> fl_load_run(fl_plane plane, int x, int y)
{
    return *reinterpret_cast<const fl_run<Sample, Count> *>(fl_row_of<Sample>(plane, y) + x);
}

/* Leaves out the samples past the row's end. */
template <typename Sample, int Count>
static __device__ __forceinline__ void fl_store_run(fl_plane plane, int x, int y,
                                                    const fl_run<Sample, Count> &run)
{
    Sample *to = fl_row_of<Sample>(plane, y) + x;
    if (x + Count <= plane.width) {
        *reinterpret_cast<fl_run<Sample, Count> *>(to) = run;
        return;
    }
#pragma unroll
    for (int i = 0; i < Count - 1; i++)
        if (x + i < plane.width)
            to[i] = run.at[i];
}
