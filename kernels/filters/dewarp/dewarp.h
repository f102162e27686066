/* The host works out where in the input each sample of the output lies; the state holds those maps, and
 * kernels only interpolate. Valid as C17 and as CUDA. */
#pragma once

#include "common/filter.h"
#include "common/warp.h"

FL_BEGIN_C

/* Planes of one size share a map. Its rows are padded with places outside the input. */
typedef struct {
    size_t first; /* Counted in places, from the state's start, like the stride. */
    int stride;
    int outside;
} fl_dewarp_plane;

typedef struct {
    fl_dewarp_plane planes[FL_MAX_PLANES];
} fl_dewarping;

FL_PIXEL_FN fl_warp_place *fl_map_row(fl_dewarp_plane plane, void *state, int y)
{
    return (fl_warp_place *)state + plane.first + (size_t)y * plane.stride;
}

/* `planned` is an fl_dewarping. */
void fl_dewarp_cpu(const fl_work *work);
void fl_dewarp_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
