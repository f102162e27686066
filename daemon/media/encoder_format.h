/* Chooses the pixel format, size and colour tags that an encoder gets. Private to this folder. Threads: any.
 */
#pragma once

#include "media/libav.h"
#include "media/target.h"

typedef struct {
    enum AVPixelFormat encoded;
    enum AVPixelFormat packed; /* What the kernels give; libswscale does the rest where the two differ. */
    fl_format format;          /* Describes `packed`. */
} fl_encoder_format;

/* `codec` is NULL where nothing encodes; `wanted` is the user's pixel format, or NULL. */
FL_MUST_USE fl_status fl_encoder_format_choose(fl_encoder_format *chosen, const fl_format *filtered,
                                               const AVCodec *codec, const fl_target *target,
                                               const char *wanted, fl_error *err);
