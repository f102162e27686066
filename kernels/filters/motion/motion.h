/* Each cell of a thumbnail is compared with its background. It is foreground if it differs in a way that a
 * change of light around it does not explain, and it stirs if it has just changed. Foreground cells make
 * regions, and large regions that go on stirring are motion. All of this stays on the device, so that the
 * boxes can be drawn without a wait. Levels are the thumbnail's, and times are milliseconds. */
#pragma once

#include <math.h>

#include "common/regions.h"
#include "common/thumbnail.h"

FL_BEGIN_C

enum {
    FL_MOTION_ACROSS = 128,  /* Cells along the longer side, at most. */
    FL_MOTION_JOIN = 2,      /* Regions are made of squares of this many cells, which bridges small gaps. */
    FL_MOTION_REACH = 3,     /* The cells to each side by which light is judged. */
    FL_MOTION_LEARN = 1500,  /* The background's time constant. */
    FL_MOTION_YIELD = 60000, /* The same for a hidden cell, so that what never comes to rest fades too. */
    FL_MOTION_SETTLE = 1000, /* A hidden cell that is still for so long is learnt at once. */
    FL_MOTION_PAUSE = 700,   /* The longest pause within one movement. */
    /* A switch or a keyframe changes the picture once; a movement takes at least this time and these frames.
     */
    FL_MOTION_LEAST_TIME = 200,
    FL_MOTION_LEAST_FRAMES = 3,
    FL_MOTION_STIRS = 1 << 15, /* In a note, above its sample of noise. */
};

typedef struct {
    float background;
    uint16_t anchor; /* Its level when it last stirred. */
    uint16_t still_for : 15;
    uint16_t is_hidden : 1; /* Something stands in front of its background. */
} fl_motion_cell;

typedef struct {
    int64_t previous_frame, first_stir, latest_stir;
    int stirring_frames; /* Of this movement, counted up to the least. */
    int noise;           /* A difference that noise hardly ever reaches. */
} fl_motion_memory;

typedef struct {
    fl_regions moving; /* In pixels. */
    int stirs;         /* Whether one of them did in this very frame. */
} fl_motion_result;

typedef struct {
    fl_thumbnail shape;
    int width, height;
    int threshold, least_cells;
} fl_motion_rule;

typedef struct {
    fl_motion_rule rule;
    int64_t now;
    bool is_first;
    /* In the state. Cells read their neighbours, so each frame writes the other of two grids. */
    const uint8_t *watched;
    const fl_motion_cell *before;
    fl_motion_cell *after;
    fl_motion_memory *memory;
    /* In scratch. */
    uint16_t *levels, *notes;
    fl_plane foreground;
    fl_regions *regions; /* Of the foreground, in cells; at the end, what moves, in pixels. */
    void *regions_scratch;
    fl_motion_result *result;
} fl_motion_job;

/* What one frame's cells have in common. */
typedef struct {
    int elapsed;
    float least_change, least_unexplained;
    float learn, yield;
    bool is_moving;
} fl_motion_pace;

/* Not for the first frame. */
FL_PIXEL_FN fl_motion_pace fl_motion_pace_of(const fl_motion_job *job)
{
    const int64_t gap = job->now - job->memory->previous_frame;
    const int elapsed = gap < 0 ? 0 : gap > FL_MOTION_YIELD ? FL_MOTION_YIELD : (int)gap;
    const int noise = job->memory->noise;
    const fl_motion_pace pace = { elapsed,
                                  (float)fl_max(job->rule.threshold, noise),
                                  (float)fl_max(job->rule.threshold / 2, noise),
                                  (float)elapsed / (float)(elapsed + FL_MOTION_LEARN),
                                  (float)elapsed / (float)(elapsed + FL_MOTION_YIELD),
                                  job->memory->stirring_frames > 0 };
    return pace;
}

FL_PIXEL_FN bool fl_motion_is_clipped(float level)
{
    return level < 4 * FL_THUMBNAIL_LEVEL || level > 240 * FL_THUMBNAIL_LEVEL;
}

/* How far a cell's change goes beyond what light would do. Light changes a neighbourhood alike: by an amount,
 * by a factor, or by less where it clips. A thing has an edge, with cells beyond it that stay as they are. */
FL_PIXEL_FN float fl_motion_unexplained(const fl_motion_job *job, int x, int y, float change)
{
    const int columns = job->rule.shape.columns, rows = job->rule.shape.rows;
    const float dim = 4 * FL_THUMBNAIL_LEVEL, sign = change > 0 ? 1 : -1, size = sign * change;
    float weights = 0, changes = 0, backgrounds = 0, agreeing = 0;
    for (int down = -FL_MOTION_REACH; down <= FL_MOTION_REACH; down++) {
        for (int across = -FL_MOTION_REACH; across <= FL_MOTION_REACH; across++) {
            const int i = fl_clamp(y + down, 0, rows - 1) * columns + fl_clamp(x + across, 0, columns - 1);
            const float level = job->levels[i], background = job->before[i].background;
            const float weight = fl_motion_is_clipped(level) || fl_motion_is_clipped(background) ? 1 : 32;
            const float other = sign * (level - background);
            weights += weight;
            changes += weight * other;
            backgrounds += weight * (background + dim);
            agreeing += 8 * other > size ? weight : 0;
        }
    }
    const float by_amount = changes / weights,
                by_factor = changes / backgrounds * (job->before[y * columns + x].background + dim);
    /* Where nearly all cells follow, a camera's tone curve may account for the rest. */
    const float slack = agreeing > 0.75F * weights ? 3 : 1.15F;
    return changes > 0 ? size - slack * (by_amount > by_factor ? by_amount : by_factor) : size;
}

FL_PIXEL_FN void fl_motion_start_cell(const fl_motion_job *job, int x, int y)
{
    const int i = y * job->rule.shape.columns + x;
    const fl_motion_cell cell = { (float)job->levels[i], job->levels[i], 0, 0 };
    job->after[i] = cell;
    job->notes[i] = 0;
    fl_row(job->foreground, y)[x] = 0;
}

FL_PIXEL_FN void fl_motion_update_cell(const fl_motion_job *job, fl_motion_pace pace, int x, int y)
{
    const int i = y * job->rule.shape.columns + x, beside = i - (x > 0);
    const uint16_t level = job->levels[i];
    fl_motion_cell cell = job->before[i];
    const float change = (float)level - cell.background;
    const float step = fabsf((float)(level - cell.anchor));
    const bool stirs = step > pace.least_change,
               is_sudden = step > 3 * pace.least_change && cell.still_for > 0;
    const bool differs = fabsf(change) > pace.least_change;
    const bool is_foreground =
        differs && job->watched[i] && fl_motion_unexplained(job, x, y, change) > pace.least_unexplained;
    cell.anchor = stirs ? level : cell.anchor;
    cell.still_for = (uint16_t)(stirs ? 0 : fl_min(cell.still_for + pace.elapsed, FL_MOTION_SETTLE));
    /* The inside of a thing looks like light, but would leave a trail if it were learnt. While nothing moves,
     * only a sudden step holds a cell back: one that lagged in a fade would come to look like a thing. */
    cell.is_hidden = differs && (is_sudden || (pace.is_moving && (is_foreground || cell.is_hidden)));
    cell.background += change * (!cell.is_hidden                     ? pace.learn
                                 : cell.still_for < FL_MOTION_SETTLE ? pace.yield
                                                                     : 1);
    /* Light changes neighbours alike, and noise does not. The cap keeps objects from counting for much. */
    const float roughness = fabsf(change - ((float)job->levels[beside] - job->before[beside].background));
    const int noise = fl_min((int)roughness, (int)pace.least_change / 2);
    job->after[i] = cell;
    job->notes[i] = (uint16_t)(noise | (is_foreground && stirs ? FL_MOTION_STIRS : 0));
    fl_row(job->foreground, y)[x] = is_foreground;
}

FL_PIXEL_FN bool fl_motion_is_large(const fl_motion_rule *rule, fl_region box)
{
    /* Two specks of noise can span a large box. */
    return (box.right + 1 - box.left) * (box.bottom + 1 - box.top) >= rule->least_cells &&
           box.area >= fl_min(rule->least_cells, 3);
}

FL_PIXEL_FN bool fl_motion_is_in_large_region(const fl_motion_rule *rule, const fl_regions *regions, int cell)
{
    const int x = cell % rule->shape.columns, y = cell / rule->shape.columns;
    for (int i = 0; i < regions->count; i++) {
        const fl_region box = regions->items[i];
        if (x >= box.left && x <= box.right && y >= box.top && y <= box.bottom &&
            fl_motion_is_large(rule, box))
            return true;
    }
    return false;
}

/* The last cells stand for the rest of the picture too. */
FL_PIXEL_FN fl_region fl_motion_in_pixels(const fl_motion_rule *rule, fl_region box)
{
    const fl_thumbnail shape = rule->shape;
    const fl_region pixels = {
        box.left * shape.cell_width, box.top * shape.cell_height,
        (box.right + 1 == shape.columns ? rule->width : (box.right + 1) * shape.cell_width) - 1,
        (box.bottom + 1 == shape.rows ? rule->height : (box.bottom + 1) * shape.cell_height) - 1, box.area
    };
    return pixels;
}

/* Once for a frame, after all cells: updates the memory, and leaves what moves in `regions`. */
FL_PIXEL_FN void fl_motion_judge(const fl_motion_job *job, fl_regions *regions, bool stirs, int noise_sum)
{
    const fl_motion_memory blank = { 0, 0, 0, 0, 0 };
    fl_motion_memory memory = job->is_first ? blank : *job->memory;
    /* At a low frame rate, two frames in a row lie further apart than a pause. */
    const bool goes_on = (stirs && memory.latest_stir == memory.previous_frame) ||
                         job->now - memory.latest_stir <= FL_MOTION_PAUSE;
    if (!goes_on || job->now < memory.previous_frame)
        memory.stirring_frames = 0;
    if (stirs) {
        memory.first_stir = memory.stirring_frames ? memory.first_stir : job->now;
        memory.latest_stir = job->now;
        memory.stirring_frames = fl_min(memory.stirring_frames + 1, FL_MOTION_LEAST_FRAMES);
    }
    memory.previous_frame = job->now;
    /* Five times the mean roughness is about five standard deviations. */
    memory.noise =
        fl_min(5 * (noise_sum / (job->rule.shape.columns * job->rule.shape.rows)), 40 * FL_THUMBNAIL_LEVEL);
    *job->memory = memory;

    const bool moves = memory.stirring_frames == FL_MOTION_LEAST_FRAMES &&
                       memory.latest_stir - memory.first_stir >= FL_MOTION_LEAST_TIME;
    int kept = 0;
    for (int i = 0; moves && i < regions->count; i++)
        if (fl_motion_is_large(&job->rule, regions->items[i]))
            regions->items[kept++] = fl_motion_in_pixels(&job->rule, regions->items[i]);
    regions->count = kept;
    regions->width = job->rule.width;
    regions->height = job->rule.height;
}

/* Both go from the thumbnail in `levels` to `regions` and `result`. */
void fl_motion_cpu(const fl_motion_job *job);
void fl_motion_cuda(fl_stream *stream, const fl_motion_job *job);

FL_END_C
