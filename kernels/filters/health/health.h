/* A thumbnail is cut into tiles, and a few sums over each come down with the frame. The host judges them. */
#pragma once

#include "common/thumbnail.h"

FL_BEGIN_C

enum {
    FL_HEALTH_ACROSS = 448, /* Cells along the longer side, at most. */
    FL_HEALTH_TILES_ACROSS = 16,
    FL_HEALTH_MOST_TILES = FL_HEALTH_TILES_ACROSS * FL_HEALTH_TILES_ACROSS,
    FL_HEALTH_REACH = 2,      /* Edges are measured only this far from the thumbnail's border. */
    FL_HEALTH_EDGE_LEVEL = 4, /* They count in quarter levels, so that a column's sums fit 32 bits. */
    FL_HEALTH_JUMP = 32 * FL_THUMBNAIL_LEVEL,
};

/* A slope is a first difference, and a bend a second one. An edge runs on from one line of cells to the next
 * and noise does not, so the product of two lines' differences holds the edge's energy without the noise's.
 */
enum {
    FL_HEALTH_LUMA,
    FL_HEALTH_CHANGES,     /* Cells that differ from the last frame's. */
    FL_HEALTH_JUMPS,       /* Those that do by more than FL_HEALTH_JUMP. */
    FL_HEALTH_FINGERPRINT, /* Only its low 32 bits count. */
    FL_HEALTH_SLOPES,
    FL_HEALTH_BENDS,
    FL_HEALTH_NOISY_SLOPES, /* One line's, squared. */
    FL_HEALTH_SUMS,
};

typedef struct {
    int64_t sums[FL_HEALTH_SUMS];
} fl_health_tile;

typedef struct {
    fl_thumbnail shape;
    int columns, rows;
} fl_health_tiling;

typedef struct {
    fl_health_tiling tiling;
    uint16_t *levels;
    const uint16_t *previous; /* The same, in a first frame. */
    fl_health_tile *tiles;
} fl_health_job;

/* In cells. */
FL_PIXEL_FN fl_rect fl_health_tile_at(const fl_health_tiling *tiling, int column, int row)
{
    const int width = tiling->shape.columns, height = tiling->shape.rows;
    const int x = column * width / tiling->columns, y = row * height / tiling->rows;
    const fl_rect tile = { x, y, (column + 1) * width / tiling->columns - x,
                           (row + 1) * height / tiling->rows - y };
    return tile;
}

FL_PIXEL_FN int fl_health_jumps(int level, int previous)
{
    return fl_max(level - previous, previous - level) > FL_HEALTH_JUMP;
}

FL_PIXEL_FN uint32_t fl_health_fingerprint(uint32_t level, uint32_t cell)
{
    const uint32_t scattered = cell * 0x9e3779b1U;
    return level * ((scattered ^ scattered >> 15) | 1);
}

typedef struct {
    int slopes, bends, noisy_slopes;
} fl_health_edges;

/* Differences go along `step`, in this line and the one that lies `beside` it. */
FL_PIXEL_FN fl_health_edges fl_health_edges_along(const uint16_t *at, int step, int beside)
{
    const int coarser = FL_THUMBNAIL_LEVEL / FL_HEALTH_EDGE_LEVEL, far = FL_HEALTH_REACH * step;
    const uint16_t *next = at + beside;
    const int16_t back = at[-far] / coarser, ahead = at[far] / coarser;
    const int16_t next_back = next[-far] / coarser, next_ahead = next[far] / coarser;
    const int16_t slope = ahead - back, bend = ahead + back - 2 * (*at / coarser);
    const int16_t next_slope = next_ahead - next_back,
                  next_bend = next_ahead + next_back - 2 * (*next / coarser);
    const fl_health_edges edges = { slope * next_slope, bend * next_bend, slope * slope };
    return edges;
}

FL_PIXEL_FN fl_health_edges fl_health_edges_at(const uint16_t *at, int width)
{
    const fl_health_edges across = fl_health_edges_along(at, 1, width),
                          down = fl_health_edges_along(at, width, 1);
    const fl_health_edges both = { across.slopes + down.slopes, across.bends + down.bends,
                                   across.noisy_slopes + down.noisy_slopes };
    return both;
}

FL_PIXEL_FN bool fl_health_is_inner(int place, int length)
{
    return place >= FL_HEALTH_REACH && place < length - FL_HEALTH_REACH;
}

/* Both go from the thumbnail in `levels` to `tiles`. */
void fl_health_cpu(const fl_health_job *job);
void fl_health_cuda(fl_stream *stream, const fl_health_job *job);

FL_END_C
