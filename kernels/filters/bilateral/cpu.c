#include "filters/bilateral/bilateral.h"

typedef struct {
    const fl_bilateral_weights *weights;
    int depth;
} job;

/* The two halves lie apart, so that each fills whole vectors. */
typedef struct {
    float weights[FL_ROW_BLOCK], differences[FL_ROW_BLOCK];
} sums;

FL_PIXEL_FN fl_bilateral_sum sum_at(const sums *block, int i)
{
    return (fl_bilateral_sum){ block->weights[i], block->differences[i] };
}

FL_PIXEL_FN void set_sum(sums *block, int i, fl_bilateral_sum sum)
{
    block->weights[i] = sum.weight;
    block->differences[i] = sum.difference;
}

FL_PIXEL_FN void smooth_block(uint8_t *restrict out, const uint8_t *const *lines, int x, const job *j,
                              int bytes)
{
    const fl_bilateral_weights *weights = j->weights;
    const fl_radii radii = weights->radii;
    const float *likeness = weights->likeness;
    int centres[FL_ROW_BLOCK], levels[FL_ROW_BLOCK + 2 * FL_MOST_REACH];
    sums total = { 0 };
    for (int i = 0; i < FL_ROW_BLOCK; i++)
        centres[i] = fl_load(lines[0], x + i, bytes);
    for (int dy = -radii.down; dy <= radii.down; dy++) {
        sums line = { 0 };
        for (int i = 0; i < FL_ROW_BLOCK + 2 * radii.across; i++)
            levels[i] = fl_load(lines[dy], x - radii.across + i, bytes);
        for (int k = 0; k <= 2 * radii.across; k++) {
            const float nearness = weights->across[abs(k - radii.across)];
            for (int i = 0; i < FL_ROW_BLOCK; i++)
                set_sum(&line, i,
                        fl_bilateral_add_sample(sum_at(&line, i), levels[k + i] - centres[i], nearness,
                                                likeness));
        }
        for (int i = 0; i < FL_ROW_BLOCK; i++)
            set_sum(&total, i,
                    fl_bilateral_add_line(sum_at(&total, i), sum_at(&line, i), weights->down[abs(dy)]));
    }
    for (int i = 0; i < FL_ROW_BLOCK; i++)
        fl_store(out, x + i, bytes, fl_bilateral_level(centres[i], sum_at(&total, i), (1 << j->depth) - 1));
}

FL_VECTORISED static void make_row(const void *context, uint8_t *restrict out, const uint8_t *const *lines,
                                   int width)
{
    const job *j = context;
    for (int x = 0; x < width; x += FL_ROW_BLOCK) {
        if (j->depth == 8)
            smooth_block(out, lines, x, j, 1);
        else
            smooth_block(out, lines, x, j, 2);
    }
}

void fl_bilateral_cpu(const fl_plane_set *planes, const fl_bilateral_weights *weights, void *scratch)
{
    fl_for_neighbours(planes, weights->radii, scratch, make_row, &(job){ weights, planes->depth });
}
