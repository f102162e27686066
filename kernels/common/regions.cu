#include "common/regions.h"

#include "backend/launch.cuh"

constexpr int THREADS = 256;

/* A warp for each cell. */
static __global__ void box_cells(fl_cell_grid grid, fl_plane mask)
{
    const int column = blockIdx.x, row = fl_thread_y();
    if (row >= grid.rows)
        return;
    const int right = fl_min((column + 1) * grid.cell, mask.width),
              bottom = fl_min((row + 1) * grid.cell, mask.height);
    fl_region box = fl_region_empty();
    for (int x = column * grid.cell + threadIdx.x; x < right; x += 32)
#pragma unroll 8
        for (int y = row * grid.cell; y < bottom; y++)
            if (fl_row(mask, y)[x])
                box = fl_region_union(box, { x, y, x, y, 1 });
    for (int distance = 16; distance; distance /= 2) {
        const auto other = [=](int value) { return __shfl_xor_sync(~0U, value, distance); };
        box = fl_region_union(
            box, { other(box.left), other(box.top), other(box.right), other(box.bottom), other(box.area) });
    }
    if (threadIdx.x == 0) {
        grid.boxes[row * grid.columns + column] = box;
        grid.parents[row * grid.columns + column] = row * grid.columns + column;
    }
}

/* Parents only ever fall, so a stale one still leads the right way. */
static __device__ int first_cell(int *parents, int index)
{
    const volatile int *current = parents;
    for (int parent; (parent = current[index]) != index; index = parent)
        atomicMin(&parents[index], current[parent]);
    return index;
}

static __global__ void join_cells(fl_cell_grid grid)
{
    const int index = fl_thread_x();
    if (index >= grid.columns * grid.rows || !grid.boxes[index].area)
        return;
    for (int which = 0; which < 4; which++) {
        for (int a = index, b = fl_cell_before(grid, index, which); b >= 0;) {
            a = first_cell(grid.parents, a);
            b = first_cell(grid.parents, b);
            /* Fails if another thread has given the later one a parent meanwhile. */
            if (a == b || atomicCAS(&grid.parents[max(a, b)], max(a, b), min(a, b)) == max(a, b))
                break;
        }
    }
}

static __global__ void gather_boxes(fl_cell_grid grid)
{
    const int index = fl_thread_x();
    if (index >= grid.columns * grid.rows || grid.parents[index] == index)
        return;
    const fl_region box = grid.boxes[index];
    fl_region *first = &grid.boxes[first_cell(grid.parents, index)];
    atomicMin(&first->left, box.left);
    atomicMin(&first->top, box.top);
    atomicMax(&first->right, box.right);
    atomicMax(&first->bottom, box.bottom);
    atomicAdd(&first->area, box.area);
}

/* One block. Regions do not touch, so there is at most one in four cells. */
static __global__ void rank_regions(fl_regions *regions, fl_regions *result, fl_cell_grid grid, int width,
                                    int height)
{
    __shared__ uint64_t keys[FL_MOST_CELLS_ACROSS * FL_MOST_CELLS_ACROSS / 4];
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < grid.columns * grid.rows; i += blockDim.x) {
        const int parent = grid.parents[i], area = grid.boxes[i].area;
        if (parent == i && area)
            keys[atomicAdd(&count, 1)] = uint64_t(area) << 32 | ~uint32_t(i);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        int rank = 0;
        for (int other = 0; other < count && rank < FL_MAX_BOXES; other++)
            rank += keys[other] > keys[i];
        if (rank < FL_MAX_BOXES)
            regions->items[rank] = result->items[rank] = grid.boxes[~uint32_t(keys[i])];
    }
    if (threadIdx.x == 0) {
        regions->width = result->width = width;
        regions->height = result->height = height;
        regions->count = result->count = fl_min(count, FL_MAX_BOXES);
    }
}

void fl_regions_cuda(fl_stream *stream, fl_regions *regions, fl_regions *result, fl_plane mask,
                     int least_cell, void *scratch)
{
    const fl_cell_grid grid = fl_cell_grid_in(scratch, mask.width, mask.height, least_cell);
    const int blocks = fl_divide_up(grid.columns * grid.rows, THREADS);
    fl_launch_over(stream, box_cells, dim3(32 * grid.columns, grid.rows), grid, mask);
    fl_launch(stream, join_cells, blocks, THREADS, grid);
    fl_launch(stream, gather_boxes, blocks, THREADS, grid);
    fl_launch(stream, rank_regions, 1, 1024, regions, result, grid, mask.width, mask.height);
}
