#include "backend/cuda_probe.h"

static __global__ void nothing()
{
}

bool fl_cuda_has_kernels(void)
{
    cudaFuncAttributes attributes;
    const bool found = cudaFuncGetAttributes(&attributes, nothing) == cudaSuccess;
    return cudaGetLastError() == cudaSuccess && found;
}
