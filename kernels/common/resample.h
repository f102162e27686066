/* Separable resampling with weights from a table: down first, since whole rows vectorise, and then across.
 * Weights have 14 bits and sum to one exactly. Those past an edge are added to the border sample's. */
#pragma once

#include "backend/backend.h"
#include "base/picture.h"

FL_BEGIN_C

enum { FL_BICUBIC, FL_LANCZOS, FL_BILINEAR, FL_AREA, FL_NEAREST };
enum { FL_WEIGHT_BITS = 14, FL_TAP_GROUP = 8 };

/* One direction of one plane. Output sample i lies at input sample `start` + i * `ratio`. */
typedef struct {
    int method;
    int from, to; /* Sizes. */
    double start, ratio;
    int taps, stride; /* A sample's weights are padded with zeros to whole groups. */
    size_t offset;    /* Of its table: each sample's weights, and then each one's first input. */
} fl_axis;

typedef struct {
    fl_axis across, down;
} fl_resampler;

/* Adds the axis's table to `table_bytes`. */
fl_axis fl_axis_plan(int method, int from, int to, double start, double ratio, size_t *table_bytes);
/* `tables` starts zeroed. */
void fl_axis_fill(const fl_axis *axis, void *tables);

FL_PIXEL_FN int16_t *fl_axis_weights(fl_axis axis, const void *tables, int index)
{
    return (int16_t *)((const uint8_t *)tables + axis.offset) + (size_t)index * axis.stride;
}

FL_PIXEL_FN int32_t *fl_axis_firsts(fl_axis axis, const void *tables)
{
    return (int32_t *)fl_axis_weights(axis, tables, axis.to);
}

/* Between the passes, 8-bit samples take int16_t and deeper ones int32_t, with room to overshoot. */
FL_PIXEL_FN int fl_between_fraction_bits(int depth)
{
    return depth == 8 ? 6 : 16 - depth;
}

FL_PIXEL_FN int fl_end_down(int sum, int depth)
{
    const int shift = FL_WEIGHT_BITS - fl_between_fraction_bits(depth);
    return (sum + (1 << (shift - 1))) >> shift;
}

FL_PIXEL_FN int fl_end_across(int sum, int depth)
{
    const int shift = FL_WEIGHT_BITS + fl_between_fraction_bits(depth);
    return fl_clamp((sum + (1 << (shift - 1))) >> shift, 0, (1 << depth) - 1);
}

/* For one plane. On CUDA, planes that go together need the sum of theirs. */
size_t fl_resample_scratch(const fl_resampler *resampler, int depth, fl_backend_kind backend);
void fl_resample_cpu(const fl_resampler *resampler, const void *tables, fl_plane out, fl_plane in, int depth,
                     void *scratch);

/* CUDA takes all planes in one launch for each pass. */
typedef struct {
    fl_resampler resampler;
    fl_plane out, in;
} fl_resampled_plane;

void fl_resample_cuda(fl_stream *stream, const fl_resampled_plane *planes, int count, const void *tables,
                      int depth, void *scratch);

FL_END_C
