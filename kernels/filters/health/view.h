/* What one frame's tiles say about the lens and the light. Threads: a view belongs to one at a time. */
#pragma once

#include "filters/health/health.h"

typedef enum { FL_HEALTHY, FL_COVERED, FL_DARK, FL_DEFOCUSED, FL_FROZEN, FL_DIAGNOSES } fl_diagnosis;

/* Zeroed, it is one that has not been seen yet. */
typedef struct {
    double detail;                           /* The share of tiles with edges in them. */
    double sharpness;                        /* About 1 for crisp edges; a quarter for twice the blur. */
    double brightness[FL_HEALTH_MOST_TILES]; /* In levels. */
} fl_health_view;

/* Never FL_FROZEN. `usual` learns from the healthy frames. */
fl_diagnosis fl_health_judge_view(fl_health_view *usual, const fl_health_tiling *tiling,
                                  const fl_health_tile *tiles, double elapsed);
