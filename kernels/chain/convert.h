/* The step that gives an encoder the planar format that it wants: model, matrix, range, depth, subsampling
 * and alpha. Each output sample is an affine mix of the input components, each resampled to that sample's
 * place. The output may be one row and column larger than the input, which repeats the last. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* Its params are the fl_format to give. */
extern const fl_filter fl_step_convert;

typedef enum {
    FL_SAME,
    FL_HALVE_COSITED,
    FL_HALVE_CENTRED,
    FL_DOUBLE_COSITED,
    FL_DOUBLE_CENTRED
} fl_resampling;

/* One input component's part in one output plane. */
typedef struct {
    int component;
    float weight; /* For a resampled value, which is 16 times a level. */
    fl_resampling across, down;
} fl_term;

typedef struct {
    float bias;
    int count;
    fl_term terms[3];
} fl_mix;

typedef struct {
    fl_mix planes[FL_MAX_PLANES];
} fl_conversion;

/* Weights, in quarters, of the three input samples around `centre`. */
typedef struct {
    int centre;
    int before, at, after;
} fl_quarters;

FL_PIXEL_FN fl_quarters fl_resampling_at(fl_resampling resampling, int position)
{
    const int odd = position & 1;
    const fl_quarters same = { position, 0, 4, 0 }, halve_cosited = { 2 * position, 1, 2, 1 },
                      halve_centred = { 2 * position, 0, 2, 2 },
                      double_cosited = { position >> 1, 0, 4 - 2 * odd, 2 * odd },
                      double_centred = { position >> 1, 1 - odd, 3, odd };
    switch (resampling) {
    case FL_HALVE_COSITED:
        return halve_cosited;
    case FL_HALVE_CENTRED:
        return halve_centred;
    case FL_DOUBLE_COSITED:
        return double_cosited;
    case FL_DOUBLE_CENTRED:
        return double_centred;
    default:
        return same;
    }
}

size_t fl_convert_cpu_scratch(const fl_format *out);
void fl_convert_cpu(const fl_work *work);
void fl_convert_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
