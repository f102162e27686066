/* A picture on its way between the stages.
 * Ownership: each has one owner, who frees it or hands it on. Threads: its owner's. */
#pragma once

#include "backend/pool.h"
#include "common/filter.h"

typedef struct {
    fl_picture picture;    /* A decoded one is read-only: the decoder may still predict from it. */
    bool on_device;        /* Otherwise all planes lie in one pinned buffer, if the back end needs that. */
    int64_t pts, duration; /* In the source's time base, from the start of the job. */
    double arrival;        /* When the pipeline got it, by fl_now. */
    bool is_card;          /* It has no picture, and stands in for a frame that did not come. */
    bool follows_break;    /* The camera has been away since the frame before. */
    bool follows_motion;   /* On its way to an encoder: something has moved since the frame before. */
    fl_scan scan;
    fl_buffer *buffer;       /* What keeps the picture's memory, if anything has to: this, */
    struct AVFrame *decoded; /* or this. */
} fl_frame;

/* The size of the pool buffer that a frame of this format takes. */
size_t fl_frame_bytes(const fl_format *format);
FL_MUST_USE fl_status fl_frame_from_pool(fl_frame **out, fl_pool *pool, const fl_format *format,
                                         fl_error *err);
/* Another frame with the same picture; NULL if memory ran out. */
fl_frame *fl_frame_share(const fl_frame *frame);
/* Takes NULL too. */
void fl_frame_free(fl_frame *frame);
