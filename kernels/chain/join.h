/* The step that puts two pictures next to each other. They differ in nothing but their width. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* In luma pixels. The seam and the offset fall on whole chroma samples. */
typedef struct {
    int seam;   /* The first picture shows left of it, and the second from there on. */
    int offset; /* Where the second picture's left edge lies; at the seam or left of it. */
    int width;
} fl_join;

/* Its params are an fl_join. */
extern const fl_filter fl_step_join;

void fl_join_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
