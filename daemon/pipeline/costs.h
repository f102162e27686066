/* What a chain costs on one back end, filter by filter, on the built-in scene. Threads: one. */
#pragma once

#include "chain/chain.h"

/* Seconds for one frame. The copies are 0 where kernels reach the host's memory. */
typedef struct {
    double upload, download;
    double filters[FL_MAX_LINKS]; /* Each alone, on what the one before it gives. */
    double chain;                 /* All together, which leaves out planes that nothing reads. */
} fl_costs;

FL_MUST_USE fl_status fl_costs_measure(fl_costs *costs, fl_backend *backend, const fl_chain *chain, int width,
                                       int height, fl_error *err);

/* The stages overlap, so the slowest sets the rate. */
double fl_costs_frames_a_second(const fl_costs *costs);
