#include "filters/denoise/denoise.h"

#include "backend/parallel.h"
#include "filters/denoise/noise.h"

/* A band keeps the latest rows of each stage, with the border repeated into a margin. */
enum { MARGIN = 16, KEPT_ROWS = 4, MIN_BAND_ROWS = 16 };
typedef enum { VALUES, CHANGES, STIRS, STAGES } stage;

typedef struct {
    const fl_denoise_plane *plane;
    int depth;
    void *scratch;
} plane_walk;

static size_t band_bytes(int width)
{
    return fl_plane_size(width + 2 * MARGIN, STAGES * KEPT_ROWS + 1, sizeof(fl_lane));
}

size_t fl_denoise_cpu_scratch(int width, int height)
{
    return fl_band_count(width, height, MIN_BAND_ROWS) * band_bytes(width);
}

FL_PIXEL_FN fl_lane *kept_row(fl_plane rows, stage of, int y)
{
    return (fl_lane *)fl_row(rows, (int)of * KEPT_ROWS + (y + KEPT_ROWS) % KEPT_ROWS) + MARGIN;
}

FL_PIXEL_FN void repeat_border(fl_lane *row, int width)
{
    row[-2] = row[-1] = row[0];
    row[width + 1] = row[width] = row[width - 1];
}

FL_PIXEL_FN void load_row(fl_lane *restrict values, fl_lane *restrict changes, const fl_denoise_plane *plane,
                          int y, int depth, int bytes)
{
    const int width = plane->in.width, inside = fl_clamp(y, 0, plane->in.height - 1);
    const uint8_t *in = fl_row(plane->in, inside);
    const fl_lane *average = (const fl_lane *)fl_row(plane->before, inside);
    for (int x = 0; x < width; x++) {
        values[x] = fl_denoise_value(fl_load(in, x, bytes), depth);
        changes[x] = fl_denoise_change(values[x], average[x]);
    }
    repeat_border(values, width);
    repeat_border(changes, width);
}

FL_PIXEL_FN void stir_row(fl_plane rows, int y, int width)
{
    const fl_lane *above = kept_row(rows, CHANGES, y - 1), *own = kept_row(rows, CHANGES, y),
                  *below = kept_row(rows, CHANGES, y + 1);
    fl_lane *restrict blurred = kept_row(rows, STAGES, 0), *restrict stirs = kept_row(rows, STIRS, y);
    for (int x = -2; x < width + 2; x++)
        blurred[x] = fl_denoise_blur(above[x], own[x], below[x]);
    for (int x = -1; x < width + 1; x++)
        stirs[x] = fl_denoise_stir(fl_denoise_blur(blurred[x - 1], blurred[x], blurred[x + 1]));
}

FL_PIXEL_FN void update_gains(uint8_t *restrict gains, fl_plane rows, int y, int width,
                              fl_denoise_limits limits)
{
    const fl_lane *above = kept_row(rows, STIRS, y - 1), *own = kept_row(rows, STIRS, y),
                  *below = kept_row(rows, STIRS, y + 1);
    fl_lane *restrict sums = kept_row(rows, STAGES, 0);
    for (int x = -1; x < width + 1; x++)
        sums[x] = above[x] + own[x] + below[x];
    for (int x = 0; x < width; x++)
        gains[x] = (uint8_t)fl_denoise_gain(gains[x], sums[x - 1] + sums[x] + sums[x + 1], limits);
}

FL_PIXEL_FN void update_average(fl_lane *restrict after, const fl_denoise_plane *plane, fl_plane rows, int y,
                                fl_denoise_limits limits)
{
    const fl_lane *above = kept_row(rows, VALUES, y - 1), *own = kept_row(rows, VALUES, y),
                  *below = kept_row(rows, VALUES, y + 1), *before = (const fl_lane *)fl_row(plane->before, y);
    const uint8_t *gains = fl_row(plane->gains, y);
    const int width = plane->in.width;
    for (int x = 0; x < width; x++)
        after[x] = fl_denoise_average(before[x], own[x],
                                      fl_denoise_pull(above + x, own + x, below + x, limits.reach), gains[x],
                                      limits);
}

FL_PIXEL_FN void store_row(uint8_t *restrict out, const fl_denoise_plane *plane, int y, int depth, int bytes)
{
    const fl_lane *after = (const fl_lane *)fl_row(plane->after, y);
    const uint8_t *in = fl_row(plane->in, y);
    const int width = plane->in.width;
    for (int x = 0; x < width; x++)
        fl_store(out, x, bytes, fl_denoise_sample(after[x], fl_load(in, x, bytes), depth));
}

/* The processor would not fetch ahead by itself while the stages work on rows that it has. */
FL_PIXEL_FN void fetch_row(fl_plane plane, int y, int bytes)
{
    const uint8_t *row = fl_row(plane, fl_min(y, plane.height - 1));
    for (int x = 0; x < plane.width * bytes; x += 64)
        __builtin_prefetch(row + x, 0, 2);
}

/* Each stage is a row behind the one before. */
FL_PIXEL_FN void walk_rows(const plane_walk *walk, fl_band band, int depth, int bytes)
{
    const fl_denoise_plane *plane = walk->plane;
    const fl_denoise_limits limits = plane->noise->limits;
    const int width = plane->in.width;
    const fl_plane rows =
        fl_plane_in(walk->scratch, band.index, width + 2 * MARGIN, STAGES * KEPT_ROWS + 1, sizeof(fl_lane));
    for (int y = band.top - 4; y < band.bottom; y++) {
        load_row(kept_row(rows, VALUES, y + 2), kept_row(rows, CHANGES, y + 2), plane, y + 2, depth, bytes);
        if (y + 2 >= band.top)
            stir_row(rows, y + 1, width);
        if (y < band.top)
            continue;
        fetch_row(plane->in, y + 3, bytes);
        update_gains(fl_row(plane->gains, y), rows, y, width, limits);
        fetch_row(plane->before, y + 3, 2);
        update_average((fl_lane *)fl_row(plane->after, y), plane, rows, y, limits);
        store_row(fl_row(plane->out, y), plane, y, depth, bytes);
    }
}

FL_WIDELY_VECTORISED static void walk_band(const void *context, fl_band band)
{
    const plane_walk *walk = context;
    if (walk->depth == 8)
        walk_rows(walk, band, 8, 1);
    else
        walk_rows(walk, band, walk->depth, 2);
}

FL_PIXEL_FN fl_denoise_reading read_patch(const fl_denoise_plane *plane, int index, int depth)
{
    const fl_denoise_patch patch = fl_denoise_patch_at(plane->in, index);
    fl_denoise_reading sum = { 0 };
    for (int cell = 0; cell < FL_DENOISE_CELLS; cell++) {
        const fl_denoise_reading reading = fl_denoise_read_cell(plane, patch, cell, depth);
        sum.grain += reading.grain;
        sum.flicker += reading.flicker;
        sum.smooth_cells += reading.smooth_cells;
    }
    return sum;
}

FL_VECTORISED static void measure_noise(const fl_denoise_job *job, const fl_denoise_plane *plane)
{
    fl_denoise_noise *noise = plane->noise;
    const int count = fl_denoise_patch_count(plane->in);
    for (int i = 0; i < count; i++)
        fl_denoise_note_patch(noise, i,
                              job->depth == 8 ? read_patch(plane, i, 8) : read_patch(plane, i, job->depth));
    int grain = 0, flicker = 0;
    for (int i = 0; i < count; i++) {
        grain = fl_max(grain, fl_denoise_if_quiet(noise->grain, count, i));
        flicker = fl_max(flicker, fl_denoise_if_quiet(noise->flicker, count, i));
    }
    fl_denoise_set_limits(job, noise, grain, flicker);
}

void fl_denoise_cpu(const fl_work *work)
{
    const fl_denoise_job job = fl_denoise_job_for(work);
    for (const fl_denoise_plane *plane = job.planes; plane < job.planes + job.plane_count; plane++) {
        measure_noise(&job, plane);
        fl_for_bands(plane->in.height, fl_band_count(plane->in.width, plane->in.height, MIN_BAND_ROWS),
                     walk_band, &(plane_walk){ plane, job.depth, work->scratch });
    }
}
