#include "filters/health/health.h"

/* Tiles are too narrow to vectorise well, so a row of them is first summed down its columns. */
typedef struct {
    int32_t sums[FL_HEALTH_SUMS][FL_HEALTH_ACROSS];
} columns;

FL_PIXEL_FN void add_row(columns *restrict to, const fl_health_job *job, int y)
{
    const int width = job->tiling.shape.columns;
    const uint16_t *levels = job->levels + y * width, *previous = job->previous + y * width;
    uint32_t *fingerprints = (uint32_t *)to->sums[FL_HEALTH_FINGERPRINT];
    for (int x = 0; x < width; x++) {
        to->sums[FL_HEALTH_LUMA][x] += levels[x];
        to->sums[FL_HEALTH_CHANGES][x] += levels[x] != previous[x];
        to->sums[FL_HEALTH_JUMPS][x] += fl_health_jumps(levels[x], previous[x]);
        fingerprints[x] += fl_health_fingerprint(levels[x], y * width + x);
    }
    if (!fl_health_is_inner(y, job->tiling.shape.rows))
        return;
    for (int x = FL_HEALTH_REACH; x < width - FL_HEALTH_REACH; x++) {
        const fl_health_edges edges = fl_health_edges_at(levels + x, width);
        to->sums[FL_HEALTH_SLOPES][x] += edges.slopes;
        to->sums[FL_HEALTH_BENDS][x] += edges.bends;
        to->sums[FL_HEALTH_NOISY_SLOPES][x] += edges.noisy_slopes;
    }
}

FL_VECTORISED static void sum_row_of_tiles(const fl_health_job *job, int row)
{
    const fl_rect first = fl_health_tile_at(&job->tiling, 0, row);
    columns down = { 0 };
    for (int y = first.y; y < first.y + first.height; y++)
        add_row(&down, job, y);
    for (int column = 0; column < job->tiling.columns; column++) {
        const fl_rect tile = fl_health_tile_at(&job->tiling, column, row);
        for (int kind = 0; kind < FL_HEALTH_SUMS; kind++) {
            int64_t sum = 0;
            for (int x = tile.x; x < tile.x + tile.width; x++)
                sum += down.sums[kind][x];
            job->tiles[row * job->tiling.columns + column].sums[kind] = sum;
        }
    }
}

void fl_health_cpu(const fl_health_job *job)
{
    for (int row = 0; row < job->tiling.rows; row++)
        sum_row_of_tiles(job, row);
}
