/* Encodes a view's frames for people to look at, with square pixels. Its size is fixed when it opens.
 * Private to this folder. It starts zeroed, and stays where it is. Threads: one. */
#pragma once

#include "media/encoder.h"
#include "pipeline/refit.h"
#include "pipeline/view.h"

typedef enum { FL_PREVIEW_H264, FL_PREVIEW_JPEG } fl_preview_codec;

typedef struct {
    const char *name; /* For the log. */
    fl_preview_codec codec;
    int most_width;       /* 0 for the picture's own. */
    bool lowers_priority; /* Of the calling thread, for good, and so of the encoder's. */
} fl_preview_request;

typedef struct {
    fl_output_spec spec;
    fl_target target;
    fl_account account;
    fl_pool *pool;
    fl_refit refit;
    fl_encoder *encoder;
} fl_preview;

/* For frames like `first`. On success or not, fl_preview_close follows. */
FL_MUST_USE fl_status fl_preview_open(fl_preview *preview, const fl_preview_request *request,
                                      const fl_view_frame *first, fl_error *err);
void fl_preview_close(fl_preview *preview);

/* Its packet then comes from fl_encoder_receive. */
FL_MUST_USE fl_status fl_preview_send(fl_preview *preview, const fl_view_frame *frame, double seconds,
                                      bool as_keyframe, fl_error *err);
