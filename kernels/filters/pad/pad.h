/* The planner uses this filter too, to fit pictures to an output. */
#pragma once

#include "common/filter.h"

typedef struct {
    fl_length width, height;
    fl_position x, y;
    fl_colour color;
} fl_pad_params;

extern const fl_filter fl_filter_pad;
