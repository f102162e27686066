/* Kernels that launch well, and then ruin the CUDA context. */
#include "backend/launch.cuh"

static __global__ void write_at(int *address)
{
    *address = 1;
}

extern "C" void queue_stray_write(fl_stream *stream)
{
    fl_launch(stream, write_at, 1, 1, reinterpret_cast<int *>(16));
}

static __global__ void trap()
{
    __trap();
}

extern "C" void queue_trap(fl_stream *stream)
{
    fl_launch(stream, trap, 1, 1);
}
