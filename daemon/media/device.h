/* V4L2 cameras. Private to this folder. Threads: any. */
#pragma once

#include "media/libav.h"

/* Like avformat_open_input, but reads will not block, and the caller frees the context in any case. */
FL_MUST_USE fl_status fl_device_open(AVFormatContext **context, const char *path, AVDictionary **options,
                                     fl_error *err);
