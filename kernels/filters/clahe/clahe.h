/* One frame's work: count each tile's levels, turn the counts into a table, and look each sample up in the
 * tables of the four tiles around it. Valid as C17 and as CUDA.
 * Ownership: a job only points into the pictures and into the step's state. */
#pragma once

#include "common/blend.h"
#include "common/colour.h"
#include "common/filter.h"

FL_BEGIN_C

enum {
    FL_CLAHE_BINS = 256,   /* A bin is one level of 8 bits. The limited range uses fewer. */
    FL_CLAHE_EVEN = 65536, /* Each bin's weight, if all levels are equally common. */
    FL_CLAHE_MOST_TILES = 32,
};

/* A straight piece for each bin: what its first level becomes, and what each further level adds. */
typedef struct {
    float starts[FL_CLAHE_BINS], slopes[FL_CLAHE_BINS];
} fl_clahe_table;

typedef struct {
    int tiles, pixels;
    float tiles_per_pixel;
} fl_clahe_axis;

typedef struct {
    fl_plane in[3], out[3]; /* Luma alone, or R, G and B, of which some may not be wanted. */
    fl_clahe_table *tables; /* A row of tiles after another. */
    fl_clahe_axis across, down;
    int black, white;
    int bin_shift, bin_count;
    int most_weight;
    float pace; /* This frame's share in the tables. */
    bool is_rgb;
} fl_clahe_job;

FL_PIXEL_FN fl_rect fl_clahe_tile(const fl_clahe_job *job, int index)
{
    const fl_clahe_axis across = job->across, down = job->down;
    const int column = index % across.tiles, row = index / across.tiles;
    const int left = column * across.pixels / across.tiles, top = row * down.pixels / down.tiles;
    const fl_rect tile = { left, top, (column + 1) * across.pixels / across.tiles - left,
                           (row + 1) * down.pixels / down.tiles - top };
    return tile;
}

FL_PIXEL_FN int fl_clahe_above_black(const fl_clahe_job *job, int luma)
{
    return fl_clamp(luma, job->black, job->white) - job->black;
}

FL_PIXEL_FN int fl_clahe_bin(const fl_clahe_job *job, int luma)
{
    return fl_clahe_above_black(job, luma) >> job->bin_shift;
}

/* Which of its bin's levels it is. */
FL_PIXEL_FN float fl_clahe_rest(const fl_clahe_job *job, int luma)
{
    return (float)(fl_clahe_above_black(job, luma) & ((1 << job->bin_shift) - 1));
}

FL_PIXEL_FN int fl_clahe_weight(const fl_clahe_job *job, int count, fl_rect tile)
{
    return (int)((float)count *
                 ((float)(job->bin_count * FL_CLAHE_EVEN) / (float)(tile.width * tile.height)));
}

/* What the limit cuts off is shared among the bins below it: all rise by the least `lift` that restores their
 * sum. That is at most FL_CLAHE_EVEN. */
FL_PIXEL_FN int fl_clahe_limited(const fl_clahe_job *job, int weight, int lift)
{
    return fl_min(weight + lift, job->most_weight);
}

/* Arrives in the end, rather than dwindling into denormals. */
FL_PIXEL_FN float fl_clahe_approach(float from, float to, float pace)
{
    const float gap = to - from;
    return gap > -1e-6F && gap < 1e-6F ? to : from + gap * pace;
}

/* `below` and `total` are sums of limited weights. A level goes to the middle of its share of the range. */
FL_PIXEL_FN void fl_clahe_update_bin(const fl_clahe_job *job, fl_clahe_table *table, int bin, int weight,
                                     int below, int total)
{
    const float slope = (float)weight * (float)job->bin_count / (float)total;
    const float start = (float)below * ((float)(job->bin_count << job->bin_shift) / (float)total) +
                        0.5F * (slope - 1) + (float)job->black;
    const bool forgets = job->pace == 1;
    table->starts[bin] = forgets ? start : fl_clahe_approach(table->starts[bin], start, job->pace);
    table->slopes[bin] = forgets ? slope : fl_clahe_approach(table->slopes[bin], slope, job->pace);
}

/* The two tiles whose centres a pixel lies between, and the second's share. */
typedef struct {
    int first, second;
    float share;
} fl_clahe_between;

FL_PIXEL_FN fl_clahe_between fl_clahe_locate(fl_clahe_axis axis, int pixel)
{
    const float exact = ((float)pixel + 0.5F) * axis.tiles_per_pixel - 0.5F, place = exact > 0 ? exact : 0;
    const int first = fl_min((int)place, axis.tiles - 1);
    const fl_clahe_between between = { first, fl_min(first + 1, axis.tiles - 1), place - (float)first };
    return between;
}

/* Levels outside the range stay as they are. */
FL_PIXEL_FN int fl_clahe_new_luma(const fl_clahe_job *job, int luma, float mapped)
{
    const int level = fl_clamp((int)(mapped + 0.5F), job->black, job->white);
    return luma < job->black || luma > job->white ? luma : level;
}

/* One factor for R, G and B keeps the hue, as long as none of them passes white. */
FL_PIXEL_FN float fl_clahe_rgb_factor(const fl_clahe_job *job, int luma, int brightest, float mapped)
{
    const float wanted = mapped / (float)fl_max(luma, 1),
                most = (float)job->white / (float)fl_max(brightest, 1);
    return luma == 0 ? 1 : wanted < most ? wanted : most;
}

fl_clahe_job fl_clahe_job_for(const fl_work *work);
size_t fl_clahe_cpu_scratch(int width, int height);
void fl_clahe_cpu(const fl_work *work);
void fl_clahe_cuda(fl_stream *stream, const fl_work *work);

/* On the GPU, several blocks count a tile, each into its own bins in the scratch memory. */
FL_PIXEL_FN int fl_clahe_blocks_per_tile(int tile_count)
{
    return fl_clamp(512 / tile_count, 1, 128);
}

FL_END_C
