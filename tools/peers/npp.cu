/* NVIDIA's own image library, on 8-bit pictures that are on the device already. */
#include "peers.cuh"

#include <npp.h>

static NppStreamContext context()
{
    static const NppStreamContext made = [] {
        cudaDeviceProp gpu;
        MUST(cudaGetDeviceProperties(&gpu, 0));
        NppStreamContext c = {};
        c.nMultiProcessorCount = gpu.multiProcessorCount;
        c.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
        c.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
        c.nSharedMemPerBlock = gpu.sharedMemPerBlock;
        c.nCudaDevAttrComputeCapabilityMajor = gpu.major;
        c.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
        return c;
    }();
    return made;
}

static void print_time(const std::function<void()> &call)
{
    printf("us %f\n", time_calls(call) * 1e6);
}

PEER(npp_gaussian_13)
{
    rotation in(size_t(width) * height), out(size_t(width) * height);
    const NppiSize size = { width, height };
    print_time([&] {
        MUST(nppiFilterGaussBorder_8u_C1R_Ctx(in.next(), width, size, { 0, 0 }, out.next(), width, size,
                                              NPP_MASK_SIZE_13_X_13, NPP_BORDER_REPLICATE, context()));
    });
}
