/* Quarter turns and mirrors, which move samples and change none. Subsampled chroma keeps the picture's
 * siting: where its samples would land elsewhere, they are then interpolated back onto it. The steps'
 * `planned` is an fl_turning. Both back ends leave out the planes that a work does. */
#pragma once

#include "common/filter.h"
#include "common/resample.h"

FL_BEGIN_C

/* The input is mirrored first, and then its axes are swapped. */
typedef struct {
    bool mirrors_x, mirrors_y, swaps;
} fl_turn;

typedef struct {
    fl_turn turn;
    bool resamples_chroma;
    fl_resampler chroma;
} fl_turning;

/* What turns a picture with this EXIF orientation upright. Its params are that int. */
extern const fl_filter fl_step_upright;

void fl_turn_plan(fl_step *step, fl_turn turn);
void fl_turn_fill_state(const fl_step *step, void *tables);
void fl_turn_cpu(const fl_work *work);
void fl_turn_cuda(fl_stream *stream, const fl_work *work);

/* Only moves samples. Planes of `out` with no data are left out. */
void fl_turn_planes_cpu(const fl_picture *out, const fl_picture *in, fl_turn turn);
void fl_turn_planes_cuda(fl_stream *stream, const fl_picture *out, const fl_picture *in, fl_turn turn);

FL_PIXEL_FN int fl_mirror_if(bool mirrors, int position, int size)
{
    return mirrors ? size - 1 - position : position;
}

FL_END_C
