/* Tabulates the curves of ITU-R BT.2100, BT.2390 and BT.1886. Threads: any. */
#pragma once

#include "filters/tonemap/tonemap.h"

typedef struct {
    double peak, white; /* In nits. */
    bool is_hlg;
} fl_tone_range;

void fl_tone_curves_fill(fl_tone_curves *curves, fl_tone_range range);
