#include "filters/clahe/clahe.h"

#include "backend/parallel.h"

enum { CHUNK = 256, TALLIES = 4 };

typedef struct {
    fl_clahe_job job;
    fl_clahe_table *blended; /* For each band, a row of tables. */
} frame_walk;

size_t fl_clahe_cpu_scratch(int width, int height)
{
    return sizeof(fl_clahe_table) * FL_CLAHE_MOST_TILES * fl_band_count(width, height, 1);
}

FL_PIXEL_FN void load_luma(int *restrict luma, const fl_clahe_job *job, int left, int y, int count, int bytes)
{
    const uint8_t *first = fl_row(job->in[0], y);
    if (!job->is_rgb) {
        for (int i = 0; i < count; i++)
            luma[i] = fl_load(first, left + i, bytes);
        return;
    }
    const uint8_t *green = fl_row(job->in[1], y), *blue = fl_row(job->in[2], y);
    for (int i = 0; i < count; i++)
        luma[i] = (int)fl_luma_of_rgb(fl_load(first, left + i, bytes), fl_load(green, left + i, bytes),
                                      fl_load(blue, left + i, bytes));
}

FL_PIXEL_FN void weigh_bins(int *weights, const fl_clahe_job *job, fl_rect tile, int bytes)
{
    /* Neighbours are often equal, and with one tally each would wait for the one before. */
    int tallies[TALLIES * FL_CLAHE_BINS] = { 0 }, bins[CHUNK];
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int done = 0; done < tile.width; done += CHUNK) {
            const int count = fl_min(CHUNK, tile.width - done);
            load_luma(bins, job, tile.x + done, y, count, bytes);
            for (int i = 0; i < count; i++)
                bins[i] = fl_clahe_bin(job, bins[i]) + i % TALLIES * FL_CLAHE_BINS;
            for (int i = 0; i < count; i++)
                tallies[bins[i]]++;
        }
    }
    for (int bin = 0; bin < FL_CLAHE_BINS; bin++) {
        int count = 0;
        for (int i = 0; i < TALLIES; i++)
            count += tallies[i * FL_CLAHE_BINS + bin];
        weights[bin] = fl_clahe_weight(job, count, tile);
    }
}

FL_PIXEL_FN int limited_sum(const fl_clahe_job *job, const int *weights, int lift)
{
    int sum = 0;
    for (int bin = 0; bin < job->bin_count; bin++)
        sum += fl_clahe_limited(job, weights[bin], lift);
    return sum;
}

FL_PIXEL_FN void update_table(fl_clahe_table *table, const fl_clahe_job *job, const int *weights)
{
    int lift = 0;
    for (int step = FL_CLAHE_EVEN; step; step /= 2)
        if (limited_sum(job, weights, lift + step - 1) < job->bin_count * FL_CLAHE_EVEN)
            lift += step;
    const int total = limited_sum(job, weights, lift);
    for (int bin = 0, below = 0; bin < job->bin_count; bin++) {
        const int weight = fl_clahe_limited(job, weights[bin], lift);
        fl_clahe_update_bin(job, table, bin, weight, below, total);
        below += weight;
    }
}

/* The band's rows are tiles. */
FL_VECTORISED static void update_tables(const void *context, fl_band band)
{
    const fl_clahe_job job = ((const frame_walk *)context)->job;
    int weights[FL_CLAHE_BINS];
    for (int tile = band.top; tile < band.bottom; tile++) {
        if (job.bin_shift == 0)
            weigh_bins(weights, &job, fl_clahe_tile(&job, tile), 1);
        else
            weigh_bins(weights, &job, fl_clahe_tile(&job, tile), 2);
        update_table(&job.tables[tile], &job, weights);
    }
}

/* Blending downwards once for a row halves each sample's look-ups. */
FL_PIXEL_FN void blend_tables(fl_clahe_table *restrict blended, const fl_clahe_job *job, int y, int bytes)
{
    const fl_clahe_between rows = fl_clahe_locate(job->down, y);
    for (int column = 0; column < job->across.tiles; column++) {
        const fl_clahe_table *upper = &job->tables[rows.first * job->across.tiles + column],
                             *lower = &job->tables[rows.second * job->across.tiles + column];
        for (int bin = 0; bin < job->bin_count; bin++) {
            blended[column].starts[bin] = fl_blend(upper->starts[bin], lower->starts[bin], rows.share);
            if (bytes == 2)
                blended[column].slopes[bin] = fl_blend(upper->slopes[bin], lower->slopes[bin], rows.share);
        }
    }
}

/* Through one index, which lets the loop around it be vectorised. */
FL_PIXEL_FN float look_up(const fl_clahe_job *job, const fl_clahe_table *tables, int column, int luma,
                          int bytes)
{
    const float *entries = (const float *)tables;
    const int at = column * 2 * FL_CLAHE_BINS + fl_clahe_bin(job, luma);
    return bytes == 1 ? entries[at] : entries[at] + entries[at + FL_CLAHE_BINS] * fl_clahe_rest(job, luma);
}

FL_PIXEL_FN void scale_rgb(const fl_clahe_job *job, const int *luma, float *restrict mapped, fl_rect chunk,
                           int bytes)
{
    const uint8_t *in[3];
    for (int p = 0; p < 3; p++)
        in[p] = fl_row(job->in[p], chunk.y) + chunk.x * bytes;
    for (int i = 0; i < chunk.width; i++) {
        const int brightest =
            fl_max(fl_max(fl_load(in[0], i, bytes), fl_load(in[1], i, bytes)), fl_load(in[2], i, bytes));
        mapped[i] = fl_clahe_rgb_factor(job, luma[i], brightest, mapped[i]);
    }
    for (int p = 0; p < 3; p++) {
        if (!job->out[p].data)
            continue;
        uint8_t *restrict out = fl_row(job->out[p], chunk.y) + chunk.x * bytes;
        for (int i = 0; i < chunk.width; i++)
            fl_store(out, i, bytes, fl_round_level((float)fl_load(in[p], i, bytes) * mapped[i], job->white));
    }
}

FL_PIXEL_FN void map_row(const fl_clahe_job *job, fl_clahe_table *blended, int y, int bytes)
{
    int luma[CHUNK];
    float mapped[CHUNK];
    blend_tables(blended, job, y, bytes);
    for (int left = 0; left < job->across.pixels; left += CHUNK) {
        const int count = fl_min(CHUNK, job->across.pixels - left);
        load_luma(luma, job, left, y, count, bytes);
        for (int i = 0; i < count; i++) {
            const fl_clahe_between columns = fl_clahe_locate(job->across, left + i);
            mapped[i] = fl_blend(look_up(job, blended, columns.first, luma[i], bytes),
                                 look_up(job, blended, columns.second, luma[i], bytes), columns.share);
        }
        if (job->is_rgb) {
            scale_rgb(job, luma, mapped, (fl_rect){ left, y, count, 1 }, bytes);
            continue;
        }
        uint8_t *restrict out = fl_row(job->out[0], y) + left * bytes;
        for (int i = 0; i < count; i++)
            fl_store(out, i, bytes, fl_clahe_new_luma(job, luma[i], mapped[i]));
    }
}

FL_VECTORISED static void map_band(const void *context, fl_band band)
{
    const frame_walk *walk = context;
    const fl_clahe_job job = walk->job;
    fl_clahe_table *blended = walk->blended + band.index * FL_CLAHE_MOST_TILES;
    for (int y = band.top; y < band.bottom; y++) {
        if (job.bin_shift == 0)
            map_row(&job, blended, y, 1);
        else
            map_row(&job, blended, y, 2);
    }
}

void fl_clahe_cpu(const fl_work *work)
{
    const frame_walk walk = { fl_clahe_job_for(work), work->scratch };
    const int tiles = walk.job.across.tiles * walk.job.down.tiles,
              bands = fl_band_count(work->in.format.width, work->in.format.height, 1);
    fl_for_bands(tiles, fl_min(bands, tiles), update_tables, &walk);
    fl_for_bands(work->in.format.height, bands, map_band, &walk);
}
