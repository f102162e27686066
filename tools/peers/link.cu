/* Moving frames to the GPU and back, and within it. */
#include "peers.cuh"

/* Pinned copies in both directions at once, with no kernel and nothing that makes one wait for the other. */
static void time_link(size_t bytes, size_t bytes_down)
{
    constexpr int buffers = 8;
    const std::vector<uint8_t> noise = random_bytes(bytes);
    uint8_t *host[2][buffers];
    cudaStream_t streams[2];
    for (int way = 0; way < 2; way++) {
        MUST(cudaStreamCreateWithFlags(&streams[way], cudaStreamNonBlocking));
        for (uint8_t *&buffer : host[way]) {
            MUST(cudaMallocHost(&buffer, bytes));
            std::copy(noise.begin(), noise.end(), buffer);
        }
    }
    rotation up(bytes), down(bytes);
    int turn = 0;
    const double seconds = time_calls(
        [&] {
            turn = (turn + 1) % buffers;
            MUST(cudaMemcpyAsync(up.next(), host[0][turn], bytes, cudaMemcpyHostToDevice, streams[0]));
            MUST(cudaMemcpyAsync(host[1][turn], down.next(), bytes_down, cudaMemcpyDeviceToHost, streams[1]));
        },
        0.3);
    printf("fps %f\n", 1 / seconds);
}

PEER(link_ceiling)
{
    time_link(size_t(width) * height * 3 / 2, size_t(width) * height * 3 / 2);
}

/* Each side comes back at two thirds, as 720p does from 1080p. */
PEER(link_ceiling_scaled)
{
    time_link(size_t(width) * height * 3 / 2, size_t(width) * height * 2 / 3);
}

static __global__ void invert(uint8_t *out, const uint8_t *in, size_t count)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = ~in[i];
}

/* Allocate, clear, copy from pageable memory, run, copy back and free. Its kernel is trivial, to be generous.
 */
PEER(allocate_per_frame)
{
    const size_t bytes = size_t(width) * height * 3 / 2;
    std::vector<uint8_t> input = random_bytes(bytes), output(bytes);
    const double seconds = time_calls(
        [&] {
            uint8_t *in, *out;
            MUST(cudaMalloc(&in, bytes));
            MUST(cudaMalloc(&out, bytes));
            MUST(cudaMemset(out, 0, bytes));
            MUST(cudaMemcpy(in, input.data(), bytes, cudaMemcpyHostToDevice));
            invert<<<(bytes + 255) / 256, 256>>>(out, in, bytes);
            MUST(cudaMemcpy(output.data(), out, bytes, cudaMemcpyDeviceToHost));
            MUST(cudaFree(in));
            MUST(cudaFree(out));
        },
        0.2);
    MUST(output.back() != uint8_t(~input.back()));
    printf("fps %f\n", 1 / seconds);
}

/* From device memory to device memory: what a filter that reads and writes each byte once could reach. */
PEER(copy)
{
    const size_t bytes = size_t(width) * height;
    rotation in(bytes), out(bytes);
    print_time([&] { MUST(cudaMemcpyAsync(out.next(), in.next(), bytes, cudaMemcpyDeviceToDevice)); });
}
