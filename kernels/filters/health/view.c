#include "filters/health/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SIDE = 16 }; /* Fewer cells show too little to call a picture featureless or blurred. */

static const double DARK_LEVEL = 36;
static const double BLACK_LEVEL = 28; /* Below it, noise and encoding may leave no edge of a scene. */
static const double LEAST_DETAIL = 0.08, LEAST_SHARPNESS = 0.2;
/* Shares of the usual view's, which also catch a part that is covered, and a slighter blur. */
static const double LEAST_KEPT_DETAIL = 0.4, LEAST_KEPT_SHARPNESS = 0.5;
static const double CAPTION_SHARE = 0.06; /* A camera's own caption stays bright and sharp in any fault. */
static const double LEARNING_SECONDS = 60;

typedef struct {
    fl_health_view view;
    int count;
    bool has_detail[FL_HEALTH_MOST_TILES];
    double highlights; /* The brightness that a tenth of the tiles reach. */
} sight;

static int lowest_first(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double quantile(const double *values, int count, double share)
{
    double sorted[FL_HEALTH_MOST_TILES];
    memcpy(sorted, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, lowest_first);
    return sorted[lround(share * (count - 1))];
}

/* The ratio does not depend on contrast, nor on how many edges there are. */
static double sharpness_of(const fl_health_tile *tiles, int count)
{
    double each[FL_HEALTH_MOST_TILES], bends = 0, slopes = 0;
    for (int i = 0; i < count; i++)
        each[i] = (double)tiles[i].sums[FL_HEALTH_BENDS];
    const double most = quantile(each, count, 1 - CAPTION_SHARE);
    for (int i = 0; i < count; i++) {
        bends += each[i] <= most ? each[i] : 0;
        slopes += each[i] <= most ? (double)tiles[i].sums[FL_HEALTH_SLOPES] : 0;
    }
    return slopes > 0 ? bends / slopes : 0;
}

static double cells_in(const fl_health_tiling *tiling, int tile)
{
    const fl_rect rect = fl_health_tile_at(tiling, tile % tiling->columns, tile / tiling->columns);
    return rect.width * rect.height;
}

static sight look(const fl_health_tiling *tiling, const fl_health_tile *tiles)
{
    sight seen = { .count = tiling->columns * tiling->rows };
    for (int i = 0; i < seen.count; i++)
        seen.view.brightness[i] =
            (double)tiles[i].sums[FL_HEALTH_LUMA] / FL_THUMBNAIL_LEVEL / cells_in(tiling, i);
    seen.highlights = quantile(seen.view.brightness, seen.count, 0.9);
    /* Edges are fainter in a dim picture. */
    const double least_slope = FL_HEALTH_EDGE_LEVEL * fmin(fmax(0.04 * seen.highlights, 2), 6);
    for (int i = 0; i < seen.count; i++) {
        const double slopes = (double)tiles[i].sums[FL_HEALTH_SLOPES];
        const double noise = (double)tiles[i].sums[FL_HEALTH_NOISY_SLOPES] - slopes;
        seen.has_detail[i] = slopes > least_slope * least_slope * cells_in(tiling, i) + 0.15 * noise;
        seen.view.detail += (double)seen.has_detail[i] / seen.count;
    }
    seen.view.sharpness = sharpness_of(tiles, seen.count);
    return seen;
}

/* False once the camera has turned, or the light has changed: the usual view then says nothing. */
static bool is_same_view(const fl_health_view *usual, const sight *seen)
{
    int votes = 0;
    for (int i = 0; i < seen->count; i++)
        if (seen->has_detail[i])
            votes +=
                fabs(seen->view.brightness[i] - usual->brightness[i]) < 0.1 * usual->brightness[i] ? 1 : -1;
    return votes > 0;
}

static void learn(fl_health_view *usual, const sight *seen, double weight)
{
    usual->detail += weight * (seen->view.detail - usual->detail);
    usual->sharpness += weight * (seen->view.sharpness - usual->sharpness);
    for (int i = 0; i < seen->count; i++)
        usual->brightness[i] += weight * (seen->view.brightness[i] - usual->brightness[i]);
}

fl_diagnosis fl_health_judge_view(fl_health_view *usual, const fl_health_tiling *tiling,
                                  const fl_health_tile *tiles, double elapsed)
{
    const sight seen = look(tiling, tiles);
    const bool shows_enough = fl_min(tiling->shape.columns, tiling->shape.rows) >= LEAST_SIDE;
    if (shows_enough && seen.view.detail < LEAST_DETAIL && seen.highlights >= BLACK_LEVEL)
        return FL_COVERED;
    if (seen.highlights < DARK_LEVEL)
        return FL_DARK;
    if (!shows_enough)
        return FL_HEALTHY;
    const bool is_familiar = is_same_view(usual, &seen);
    if (seen.view.sharpness < LEAST_SHARPNESS)
        return FL_DEFOCUSED;
    if (is_familiar && seen.view.detail < LEAST_KEPT_DETAIL * usual->detail)
        return FL_COVERED;
    if (is_familiar && seen.view.sharpness < LEAST_KEPT_SHARPNESS * usual->sharpness)
        return FL_DEFOCUSED;
    learn(usual, &seen, is_familiar ? elapsed / (elapsed + LEARNING_SECONDS) : 1);
    return FL_HEALTHY;
}
