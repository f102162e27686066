/* V4L2 cameras. Private to this folder. Threads: any. */
#pragma once

#include "media/libav.h"

/* Like avformat_open_input, but reads will not block, and the caller frees the context in any case. */
FL_MUST_USE fl_status fl_device_open(AVFormatContext **context, const char *path, AVDictionary **options,
                                     fl_error *err);
/* Moves a packet's bytes out of the driver's buffer, which goes away when the camera is closed, perhaps with
 * frames still in the ring. Returns libav's code; if that is an error, the packet is empty. */
FL_MUST_USE int fl_device_detach(AVPacket *packet);
