/* Gets decoded pictures into memory that the back end can take, with no copy where libav allows: decoders
 * write straight into the pinned pool, and NVDEC's frames stay on the device. Private to this folder.
 * Threads: the decoder's own threads call fl_intake_get_buffer; one calls the rest. */
#pragma once

#include "media/libav.h"
#include "media/source.h"

typedef struct {
    const fl_source_setup *setup;
    fl_source_info *info;
    atomic_bool pool_in_use; /* The decoder has taken its buffers from the pool. */
    struct SwsContext *converter;
    atomic_bool has_failed;
    _Atomic fl_status status; /* Of the first failure; set after its words. */
    fl_error error;
} fl_intake;

int fl_intake_get_buffer(fl_intake *intake, AVCodecContext *context, AVFrame *frame, int flags);
/* Fails once that has. A decoder would take it for damage, and go on without the frame. */
FL_MUST_USE fl_status fl_intake_check(const fl_intake *intake, fl_error *err);

/* May take *decoded over, and then clears it. `stream_format` is what software would have decoded to. */
FL_MUST_USE fl_status fl_intake_frame(fl_intake *intake, AVFrame **decoded, enum AVPixelFormat stream_format,
                                      fl_frame **out, fl_error *err);
void fl_intake_free(fl_intake *intake);
