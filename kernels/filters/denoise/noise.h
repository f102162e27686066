/* Measures a plane's noise in a grid of patches, each made of cells of 3x3 samples. Grain is what a cell
 * shows by itself, under Immerkaer's mask, which is blind to slopes and to upright edges. Flicker is how it
 * differs from the average. Texture and motion only add to these, so the quietest quarter of the patches
 * decides. */
#pragma once

#include "filters/denoise/denoise.h"

enum {
    FL_DENOISE_CELLS_ACROSS = 8,
    FL_DENOISE_CELLS_DOWN = 4,
    FL_DENOISE_CELLS = FL_DENOISE_CELLS_ACROSS * FL_DENOISE_CELLS_DOWN,
    FL_DENOISE_NO_READING = INT32_MAX,
};

/* Of a cell, or summed over a patch. */
typedef struct {
    int grain, flicker, smooth_cells;
} fl_denoise_reading;

FL_PIXEL_FN int fl_denoise_patches_along(int side, int cells)
{
    return side < 3 ? 0 : fl_clamp(side / (3 * cells), 1, FL_DENOISE_GRID);
}

FL_PIXEL_FN int fl_denoise_patch_count(fl_plane plane)
{
    return fl_denoise_patches_along(plane.width, FL_DENOISE_CELLS_ACROSS) *
           fl_denoise_patches_along(plane.height, FL_DENOISE_CELLS_DOWN);
}

FL_PIXEL_FN int fl_denoise_patch_start(int index, int side, int cells)
{
    return fl_max(side - 3 * cells, 0) * (2 * index + 1) / (2 * fl_denoise_patches_along(side, cells));
}

typedef struct {
    int left, top;
} fl_denoise_patch;

FL_PIXEL_FN fl_denoise_patch fl_denoise_patch_at(fl_plane plane, int index)
{
    const int across = fl_denoise_patches_along(plane.width, FL_DENOISE_CELLS_ACROSS);
    const fl_denoise_patch patch = {
        fl_denoise_patch_start(index % across, plane.width, FL_DENOISE_CELLS_ACROSS),
        fl_denoise_patch_start(index / across, plane.height, FL_DENOISE_CELLS_DOWN),
    };
    return patch;
}

FL_PIXEL_FN fl_denoise_reading fl_denoise_read_cell(const fl_denoise_plane *plane, fl_denoise_patch patch,
                                                    int cell, int depth)
{
    const int left = fl_min(patch.left + 3 * (cell % FL_DENOISE_CELLS_ACROSS), plane->in.width - 3),
              top = fl_min(patch.top + 3 * (cell / FL_DENOISE_CELLS_ACROSS), plane->in.height - 3);
    int grain = 0, flicker = 0;
    for (int y = 0; y < 3; y++) {
        const uint8_t *in = fl_row(plane->in, top + y);
        const uint16_t *average = fl_row16(plane->before, top + y);
        for (int x = 0; x < 3; x++) {
            const int value = fl_denoise_value(fl_load(in, left + x, depth > 8 ? 2 : 1), depth);
            grain += (x == 1 ? -2 : 1) * (y == 1 ? -2 : 1) * value;
            flicker += (x == 1 ? 2 : 1) * (y == 1 ? 2 : 1) * (value - average[left + x]);
        }
    }
    const fl_denoise_reading reading = { fl_max(grain, -grain), fl_max(flicker, -flicker), grain == 0 };
    return reading;
}

/* A patch that is smooth all over, as bars and burnt-out skies are, tells nothing of the rest. One that is
 * smooth in many places shows drawn detail, however rough its other cells are. */
FL_PIXEL_FN void fl_denoise_note_patch(fl_denoise_noise *noise, int index, fl_denoise_reading sum)
{
    const bool is_blank = sum.smooth_cells == FL_DENOISE_CELLS;
    const bool is_drawn = sum.smooth_cells > FL_DENOISE_CELLS / 2;
    noise->grain[index] = is_blank ? FL_DENOISE_NO_READING : is_drawn ? 0 : sum.grain;
    noise->flicker[index] = is_blank ? FL_DENOISE_NO_READING : sum.flicker;
}

/* Reading `index` if it is in the lowest quarter, and else 0: the greatest of these is the lower quartile. */
FL_PIXEL_FN int fl_denoise_if_quiet(const int *readings, int count, int index)
{
    const int own = readings[index];
    int lower = 0, valid = 0;
    for (int i = 0; i < count; i++) {
        lower += readings[i] < own;
        valid += readings[i] != FL_DENOISE_NO_READING;
    }
    return own != FL_DENOISE_NO_READING && lower <= valid / 4 ? own : 0;
}

/* Takes the two lower quartiles. */
FL_PIXEL_FN void fl_denoise_set_limits(const fl_denoise_job *job, fl_denoise_noise *noise, int grain,
                                       int flicker)
{
    /* What white noise of deviation 1 gives in each: 32 cells, times 6 for either mask's norm, times 0.8 for
     * the mean of |N(0, 1)|, times 0.91 for taking a lower quartile. */
    const int unit = 139;
    const int spatial =
        job->given_noise ? job->given_noise : fl_min(grain / unit, FL_DENOISE_MOST_NOISE * FL_DENOISE_LEVEL);
    /* Compression makes noise coarse, so that it flickers up to twice as much as its grain suggests. The
     * further flicker goes beyond that, the surer it is that the camera moves. A cut is too brief to count.
     */
    const int most = 2 * spatial, seen = fl_max(fl_min(flicker / unit, 2 * most - flicker / unit), spatial);
    noise->deviation = job->is_first || job->given_noise
                           ? spatial
                           : fl_clamp((7 * noise->deviation + seen) / 8, spatial, most);

    const float in_space = job->noise_factor * (float)spatial,
                in_time = job->noise_factor * (float)noise->deviation;
    const float usual_motion = 0.337F * in_time; /* Nine eighths of the blur's norm, 6/16, times 0.8. */
    const int motion_to_whole_gain = fl_max((int)(2.8F * usual_motion), FL_DENOISE_WHOLE_GAIN + 1);
    noise->limits.reach = (int16_t)fl_min((int)(2.5F * in_space), INT16_MAX / 4);
    noise->limits.most_change = (int16_t)fl_min((int)(4 * in_time), INT16_MAX);
    noise->limits.least_gain = job->is_first ? FL_DENOISE_WHOLE_GAIN : FL_DENOISE_LEAST_GAIN;
    noise->limits.still = (uint16_t)(1.2F * usual_motion);
    noise->limits.slope = (uint16_t)(FL_DENOISE_WHOLE_GAIN * 65536 / motion_to_whole_gain);
}
