/* The steps that weigh colour by alpha, so that what lies under transparent pixels never shows.
 * A premultiplied picture has 16 bits, and each of its samples is the level times the opacity: chroma and
 * limited ranges too, so that transparent is zero in every plane. */
#pragma once

#include "common/blend.h"
#include "common/filter.h"

FL_BEGIN_C

enum { FL_PREMULTIPLIED_DEPTH = 16 };

typedef struct {
    double gain; /* The share of 16 bits that opaque white takes; the rest is room to overshoot. */
    int depth;   /* Of the picture that is not premultiplied. */
} fl_premultiplying;

/* Both take an fl_premultiplying. The second's second picture has the weights: its alpha, and for subsampled
 * chroma its plane 1. Where a weight is zero the colour is black. */
extern const fl_filter fl_step_premultiply, fl_step_unpremultiply;
/* Replaces a premultiplied picture's chroma by the alpha that it was multiplied with. */
extern const fl_filter fl_step_chroma_weights;
/* Lays a picture over black, which leaves it without alpha. */
extern const fl_filter fl_step_flatten;

typedef enum { FL_RESCALE, FL_MULTIPLY, FL_DIVIDE, FL_TAKE_WEIGHT } fl_weighing_kind;

/* How one plane is computed. A weight is the sum of four samples. */
typedef struct {
    fl_weighing_kind kind;
    float factor;
    int black;
    int weight_plane, shift_x, shift_y; /* Of the plane, against that of its weights. */
} fl_weighing;

typedef struct {
    fl_plane out, in, weights;
    fl_weighing how;
} fl_weighed_plane;

typedef struct {
    fl_weighed_plane planes[FL_MAX_PLANES];
    int in_bytes, out_bytes, white;
} fl_weighing_job;

FL_PIXEL_FN int fl_weighed_level(fl_weighing_kind kind, fl_weighing how, int level, int weight, int white)
{
    switch (kind) {
    case FL_MULTIPLY:
        return fl_round_level((float)how.black + (float)(level - how.black) * ((float)weight * how.factor),
                              white);
    case FL_DIVIDE: {
        /* A ratio can be too large for an int. */
        const float ratio = (float)level * (how.factor / (float)fl_max(weight, 1));
        return weight ? fl_round_level(ratio < (float)white ? ratio : (float)white, white) : how.black;
    }
    case FL_TAKE_WEIGHT:
        return fl_round_level((float)weight * how.factor, white);
    default:
        return fl_round_level((float)level * how.factor, white);
    }
}

fl_weighing_job fl_weighing_job_for(const fl_work *work);
void fl_weigh_cpu(const fl_work *work);
void fl_weigh_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
