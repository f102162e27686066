#include "filters/median/median.h"

enum { LEAST_SLIDING_RADIUS = 9 };

typedef struct {
    fl_radii radii;
    int depth;
} job;

FL_PIXEL_FN fl_sorted sort_across(const uint8_t *line, int x, int bytes)
{
    return fl_median_sort(fl_load(line, x - 1, bytes), fl_load(line, x, bytes), fl_load(line, x + 1, bytes),
                          bytes);
}

FL_PIXEL_FN void compare_row(uint8_t *restrict out, const uint8_t *const *lines, int width, int bytes)
{
    const uint8_t *above = lines[-1], *middle = lines[0], *below = lines[1];
    for (int x = 0; x < width; x++)
        fl_store(out, x, bytes,
                 fl_median_of_nine(sort_across(above, x, bytes), sort_across(middle, x, bytes),
                                   sort_across(below, x, bytes), bytes));
}

/* A line's count fits a sample, so the inner loop has one width of lane. */
FL_PIXEL_FN void count_below(uint16_t *restrict below, const uint8_t *restrict line,
                             const uint8_t *restrict tried, int reach, int bytes)
{
    uint8_t narrow[FL_ROW_BLOCK];
    for (int i = 0; i < FL_ROW_BLOCK; i++) {
        if (bytes == 1)
            narrow[i] = line[i] < tried[i];
        else
            below[i] += fl_load(line, i, 2) < fl_load(tried, i, 2);
    }
    for (int k = 1; k <= reach; k++) {
        const uint8_t *left = line - k * bytes, *right = line + k * bytes;
        for (int i = 0; i < FL_ROW_BLOCK; i++) {
            if (bytes == 1) {
                narrow[i] += left[i] < tried[i];
                narrow[i] += right[i] < tried[i];
            } else {
                below[i] += fl_load(left, i, 2) < fl_load(tried, i, 2);
                below[i] += fl_load(right, i, 2) < fl_load(tried, i, 2);
            }
        }
    }
    for (int i = 0; bytes == 1 && i < FL_ROW_BLOCK; i++)
        below[i] += narrow[i];
}

FL_PIXEL_FN void search_row(uint8_t *restrict out, const uint8_t *const *lines, int width, job j, int bytes)
{
    for (int x = 0; x < width; x += FL_ROW_BLOCK, out += FL_ROW_BLOCK * bytes) {
        for (int i = 0; i < FL_ROW_BLOCK; i++)
            fl_store(out, i, bytes, 0);
        for (int bit = 1 << (j.depth - 1); bit; bit >>= 1) {
            uint16_t below[FL_ROW_BLOCK] = { 0 };
            for (int i = 0; i < FL_ROW_BLOCK; i++)
                fl_store(out, i, bytes, fl_load(out, i, bytes) | bit);
            for (int k = -j.radii.down; k <= j.radii.down; k++)
                count_below(below, lines[k] + x * bytes, out, j.radii.across, bytes);
            for (int i = 0; i < FL_ROW_BLOCK; i++)
                fl_store(out, i, bytes, fl_median_settle(fl_load(out, i, bytes), bit, below[i], j.radii));
        }
    }
}

/* A histogram of bytes slides along the row. Its cost grows with the rectangle's height, not its area. */
static void slide_row(uint8_t *restrict out, const uint8_t *const *lines, int width, fl_radii radii)
{
    const int half = fl_median_half(radii);
    int counts[256] = { 0 }, median = 0, below = 0;
    for (int k = -radii.down; k <= radii.down; k++)
        for (int x = -radii.across; x <= radii.across; x++)
            counts[lines[k][x]]++;
    for (int x = 0; x < width; x++) {
        for (int k = -radii.down; x > 0 && k <= radii.down; k++) {
            const int leaving = lines[k][x - radii.across - 1], entering = lines[k][x + radii.across];
            counts[leaving]--;
            counts[entering]++;
            below += (entering < median) - (leaving < median);
        }
        while (below > half)
            below -= counts[--median];
        while (below + counts[median] <= half)
            below += counts[median++];
        out[x] = (uint8_t)median;
    }
}

FL_VECTORISED static void make_row(const void *context, uint8_t *restrict out, const uint8_t *const *lines,
                                   int width)
{
    const job j = *(const job *)context;
    if (fl_median_is_3x3(j.radii) && j.depth == 8)
        compare_row(out, lines, width, 1);
    else if (fl_median_is_3x3(j.radii))
        compare_row(out, lines, width, 2);
    else if (j.depth == 8 && j.radii.across >= LEAST_SLIDING_RADIUS)
        slide_row(out, lines, width, j.radii);
    else if (j.depth == 8)
        search_row(out, lines, width, j, 1);
    else
        search_row(out, lines, width, j, 2);
}

void fl_median_cpu(const fl_plane_set *planes, fl_radii radii, void *scratch)
{
    fl_for_neighbours(planes, radii, scratch, make_row, &(job){ radii, planes->depth });
}
