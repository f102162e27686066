/* Only RGB needs computing, planar or packed in three bytes: any other picture keeps its luma. */
#pragma once

#include "common/colour.h"
#include "common/filter.h"

FL_BEGIN_C

void fl_gray_cpu(const fl_work *work);
void fl_gray_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
