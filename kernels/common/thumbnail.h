/* A picture's luma in one pass, as the means of square cells, on one scale for every depth and range. What is
 * left of the picture past the last whole cell is not looked at. Threads: any. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* Samples are 16 bits, from black at 0. FL_THUMBNAIL_LEVEL is one of the 255 levels up to white. */
enum { FL_THUMBNAIL_LEVEL = 128, FL_THUMBNAIL_WHITE = 255 * FL_THUMBNAIL_LEVEL };
enum { FL_THUMBNAIL_MOST_CELL = 256 }; /* Its sum fits 32 bits, and a column's sum of bytes 16. */

typedef struct {
    int cell_width, cell_height; /* They differ only in a picture that is thinner than a cell. */
    int columns, rows;
    float gain, bias; /* From a cell's sum to its sample. */
} fl_thumbnail;

/* From sums down a cell's column. */
FL_PIXEL_FN uint32_t fl_thumbnail_luma(uint32_t red, uint32_t green, uint32_t blue)
{
    return (77 * red + 150 * green + 29 * blue + 128) >> 8;
}

FL_PIXEL_FN uint16_t fl_thumbnail_sample(fl_thumbnail shape, uint32_t sum)
{
    return (uint16_t)fl_round_level((float)sum * shape.gain + shape.bias, FL_THUMBNAIL_WHITE);
}

/* With the smallest cells, from `least_cell`, of which at most `most_across` lie along the longer side. That
 * must be FL_MAX_SIDE / FL_THUMBNAIL_MOST_CELL or more. */
fl_thumbnail fl_thumbnail_for(const fl_format *format, int most_across, int least_cell);

static inline size_t fl_thumbnail_bytes(fl_thumbnail shape)
{
    return fl_round_up(sizeof(uint16_t) * shape.columns * shape.rows, FL_PITCH_MULTIPLE);
}

/* The rows of `samples` follow each other without padding. */
void fl_thumbnail_cpu(uint16_t *samples, fl_thumbnail shape, const fl_picture *in);
void fl_thumbnail_cuda(fl_stream *stream, uint16_t *samples, fl_thumbnail shape, const fl_picture *in);

FL_END_C
