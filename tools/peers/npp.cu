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

PEER(npp_gaussian_13)
{
    rotation in(size_t(width) * height), out(size_t(width) * height);
    const NppiSize size = { width, height };
    print_time([&] {
        MUST(nppiFilterGaussBorder_8u_C1R_Ctx(in.next(), width, size, { 0, 0 }, out.next(), width, size,
                                              NPP_MASK_SIZE_13_X_13, NPP_BORDER_REPLICATE, context()));
    });
}

static void box(uint8_t *out, const uint8_t *in, NppiSize size, int side)
{
    MUST(nppiFilterBoxBorder_8u_C1R_Ctx(in, pitch_for(size.width), size, { 0, 0 }, out, pitch_for(size.width),
                                        size, { side, side }, { side / 2, side / 2 }, NPP_BORDER_REPLICATE,
                                        context()));
}

static void time_box(NppiSize size, int side, int iterations)
{
    const size_t bytes = size_t(pitch_for(size.width)) * size.height;
    rotation in(bytes), out(bytes);
    print_time([&] {
        uint8_t *planes[2] = { in.next(), out.next() };
        for (int i = 0; i < iterations; i++)
            box(planes[(i + 1) % 2], planes[i % 2], size, side);
    });
}

PEER(npp_box_3)
{
    time_box({ width, height }, 3, 1);
}

PEER(npp_box_31)
{
    time_box({ width, height }, 31, 1);
}

PEER(npp_box_3_100_times)
{
    time_box({ width, height }, 3, 100);
}

/* It is spared the border. */
PEER(npp_median_3)
{
    const NppiSize inside = { width - 2, height - 2 }, window = { 3, 3 };
    Npp32u scratch_bytes;
    MUST(nppiFilterMedianGetBufferSize_8u_C1R_Ctx(inside, window, &scratch_bytes, context()));
    rotation in(size_t(width) * height), out(size_t(width) * height), scratch(scratch_bytes + 1);
    print_time([&] {
        MUST(nppiFilterMedian_8u_C1R_Ctx(in.next() + width + 1, width, out.next(), width, inside, window,
                                         { 1, 1 }, scratch.buffers[0], context()));
    });
}

/* Both gradients, but not their magnitude. */
PEER(npp_sobel_twice)
{
    rotation in(size_t(width) * height), out(size_t(width) * height);
    const NppiSize size = { width, height };
    print_time([&] {
        const uint8_t *plane = in.next();
        for (const auto pass :
             { nppiFilterSobelHorizBorder_8u_C1R_Ctx, nppiFilterSobelVertBorder_8u_C1R_Ctx })
            MUST(
                pass(plane, width, size, { 0, 0 }, out.next(), width, size, NPP_BORDER_REPLICATE, context()));
    });
}

PEER(npp_integral)
{
    const int pitch = pitch_for(4 * (width + 1));
    rotation in(size_t(width) * height), out(size_t(pitch) * (height + 1));
    print_time([&] {
        MUST(nppiIntegral_8u32s_C1R_Ctx(in.next(), width, reinterpret_cast<Npp32s *>(out.next()), pitch,
                                        { width, height }, 0, context()));
    });
}

PEER(npp_rgb_to_gray)
{
    rotation in(size_t(width) * height * 3), out(size_t(width) * height);
    print_time([&] {
        MUST(nppiRGBToGray_8u_C3C1R_Ctx(in.next(), 3 * width, out.next(), width, { width, height },
                                        context()));
    });
}

PEER(npp_lanczos)
{
    const NppiSize to = { width * 2 / 3, height * 2 / 3 };
    rotation in(size_t(width) * height), out(size_t(to.width) * to.height);
    print_time([&] {
        MUST(nppiResize_8u_C1R_Ctx(in.next(), width, { width, height }, { 0, 0, width, height }, out.next(),
                                   to.width, to, { 0, 0, to.width, to.height }, NPPI_INTER_LANCZOS,
                                   context()));
    });
}

/* Eight RGB pictures up to this size: allocate, clear, copy from pageable memory, blur, copy back and free.
 */
PEER(allocate_per_picture)
{
    std::vector<uint8_t> input = random_bytes(size_t(width) * height * 3), output(input.size());
    print_time([&] {
        for (const int parts : { 4, 5, 6, 8, 10, 12, 16, 24 }) {
            const NppiSize size = { width * parts / 24, height * parts / 24 };
            const size_t bytes = size_t(size.width) * size.height * 3;
            uint8_t *in, *out;
            MUST(cudaMalloc(&in, bytes));
            MUST(cudaMalloc(&out, bytes));
            MUST(cudaMemset(out, 0, bytes));
            MUST(cudaMemcpy(in, input.data(), bytes, cudaMemcpyHostToDevice));
            MUST(nppiFilterGaussBorder_8u_C3R_Ctx(in, 3 * size.width, size, { 0, 0 }, out, 3 * size.width,
                                                  size, NPP_MASK_SIZE_13_X_13, NPP_BORDER_REPLICATE,
                                                  context()));
            MUST(cudaMemcpy(output.data(), out, bytes, cudaMemcpyDeviceToHost));
            MUST(cudaFree(in));
            MUST(cudaFree(out));
        }
    });
}
