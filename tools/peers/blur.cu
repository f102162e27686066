/* One 3x3 blur: the product's kernel, and the same work through shared memory. */
#include "peers.cuh"

#include "common/tile.cuh"
#include "filters/box/once.cuh"

constexpr int COLUMNS = 128, ROWS = 16, MARGIN = 16, SHARE = 8;

static __global__ void blur_through_tile(fl_plane out, fl_plane in)
{
    __shared__ fl_run<uint8_t> tile[ROWS + 2][(COLUMNS + 2 * MARGIN) / 16];
    fl_load_tile(tile, in, int(blockIdx.x) * COLUMNS - MARGIN, int(blockIdx.y) * ROWS - 1);
    const int column = threadIdx.x % (COLUMNS / SHARE) * SHARE, row = threadIdx.x / (COLUMNS / SHARE);
    uint32_t down[SHARE + 2] = {};
    for (int r = 0; r < 3; r++) {
        const uint8_t *samples = reinterpret_cast<const uint8_t *>(tile[row + r]) + MARGIN + column;
        const auto run = *reinterpret_cast<const fl_run<uint8_t, SHARE> *>(samples);
        for (int i = -1; i <= SHARE; i++)
            down[i + 1] += i < 0 || i == SHARE ? samples[i] : run.at[i];
    }
    fl_run<uint8_t, SHARE> result;
    for (int i = 0; i < SHARE; i++)
        result.at[i] = fl_mean_of_nine(down[i] + down[i + 1] + down[i + 2], 1);
    const int x = blockIdx.x * COLUMNS + column, y = blockIdx.y * ROWS + row;
    if (x < out.width && y < out.height)
        fl_store_run(out, x, y, result);
}

/* From a graph, since launching from the host takes longer than either kernel. */
static double time_kernel(void (*kernel)(fl_plane, fl_plane), dim3 grid, dim3 block, fl_plane out,
                          fl_plane in)
{
    constexpr int launches = 200;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    MUST(cudaMemset(out.data, 0, size_t(out.pitch) * out.height));
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < launches; i++)
        kernel<<<grid, block, 0, stream>>>(out, in);
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    return time_calls([&] { MUST(cudaGraphLaunch(runnable, stream)); }) / launches;
}

PEER(blur_3x3)
{
    const size_t bytes = size_t(width) * height;
    rotation planes(bytes);
    const fl_plane in = { planes.next(), width, width, height },
                   out = { planes.next(), width, width, height };
    printf("direct_us %f\n", 1e6 * time_kernel(fl_box_once<uint8_t>,
                                               dim3(fl_divide_up(width, 32 * FL_ONCE_COLUMNS),
                                                    fl_divide_up(height, 8 * FL_ONCE_ROWS)),
                                               dim3(32, 8), out, in));
    const std::vector<uint8_t> direct = download<uint8_t>(out.data, bytes);
    printf("shared_us %f\n", 1e6 * time_kernel(blur_through_tile,
                                               dim3(fl_divide_up(width, COLUMNS), fl_divide_up(height, ROWS)),
                                               COLUMNS / SHARE * ROWS, out, in));
    MUST(download<uint8_t>(out.data, bytes) != direct);
}
