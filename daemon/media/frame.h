/* What travels between the stages: frames, and packets of compressed picture or sound.
 * Ownership: each has one owner, who frees it or hands it on. Threads: its owner's. */
#pragma once

#include "backend/pool.h"
#include "base/picture.h"

typedef struct {
    fl_picture picture;      /* A decoded one is read-only: the decoder may still predict from it. */
    bool on_device;          /* Otherwise all planes lie in one pinned buffer, if the back end needs that. */
    int64_t pts, duration;   /* In the source's time base, from the start of the job. */
    fl_buffer *buffer;       /* What keeps the picture's memory, if anything has to: this, */
    struct AVFrame *decoded; /* or this. */
} fl_frame;

/* The size of the pool buffer that a frame of this format takes. */
size_t fl_frame_bytes(const fl_format *format);
FL_MUST_USE fl_status fl_frame_from_pool(fl_frame **out, fl_pool *pool, const fl_format *format,
                                         fl_error *err);
/* Takes NULL too, as does fl_packet_free. */
void fl_frame_free(fl_frame *frame);

typedef struct AVPacket fl_packet;

/* NULL if memory ran out. The copy shares the payload. */
fl_packet *fl_packet_copy(const fl_packet *packet);
void fl_packet_free(fl_packet *packet);
