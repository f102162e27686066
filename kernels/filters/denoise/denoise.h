/* One frame's work: measure each plane's noise, and then mix the plane into its running average.
 * Ownership: a job only points into the pictures and into the step's state and scratch. */
#pragma once

#include "common/filter.h"
#include "filters/denoise/pixel.h"

FL_BEGIN_C

enum { FL_DENOISE_PLANES = 3, FL_DENOISE_GRID = 12, FL_DENOISE_PATCHES = FL_DENOISE_GRID * FL_DENOISE_GRID };

/* What is known of a plane's noise. It lives in the state, so the host never waits for it. */
typedef struct {
    int grain[FL_DENOISE_PATCHES], flicker[FL_DENOISE_PATCHES]; /* This frame's, for each patch. */
    int deviation;                                              /* From frame to frame, as a value. */
    fl_denoise_limits limits;
} fl_denoise_noise;

/* In a first frame `before` and `gains` hold anything: they are read, but its limits give them no weight. */
typedef struct {
    fl_plane in, out;
    fl_plane before, after; /* The average, as 16-bit values. */
    fl_plane gains;         /* Bytes, which are updated in place. */
    fl_denoise_noise *noise;
} fl_denoise_plane;

typedef struct {
    fl_denoise_plane planes[FL_DENOISE_PLANES]; /* Only those that are to be computed. */
    int plane_count, depth;
    int given_noise;    /* A deviation, as a value; or 0 for the one that is measured. */
    float noise_factor; /* Multiplies either. */
    bool is_first;
} fl_denoise_job;

fl_denoise_job fl_denoise_job_for(const fl_work *work);
size_t fl_denoise_cpu_scratch(int width, int height);
void fl_denoise_cpu(const fl_work *work);
void fl_denoise_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
