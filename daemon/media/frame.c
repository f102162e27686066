#include "media/frame.h"

#include <stdlib.h>

#include "media/libav.h"

size_t fl_frame_bytes(const fl_format *format)
{
    return fl_picture_bytes(format) +
           FL_PITCH_MULTIPLE; /* Encoders' vector code reads a little past the end. */
}

fl_status fl_frame_from_pool(fl_frame **out, fl_pool *pool, const fl_format *format, fl_error *err)
{
    fl_frame *frame = calloc(1, sizeof *frame);
    if (!frame)
        return fl_fail_memory(err);
    const fl_status status = fl_pool_take(pool, fl_frame_bytes(format), &frame->buffer, err);
    if (status != FL_OK) {
        free(frame);
        return status;
    }
    frame->picture = fl_picture_in(format, frame->buffer->block.data);
    *out = frame;
    return FL_OK;
}

fl_frame *fl_frame_share(const fl_frame *frame)
{
    fl_frame *shared = malloc(sizeof *shared);
    AVFrame *decoded = shared && frame->decoded ? av_frame_clone(frame->decoded) : NULL;
    if (!shared || (frame->decoded && !decoded)) {
        free(shared);
        return NULL;
    }
    *shared = *frame;
    shared->decoded = decoded;
    if (frame->buffer)
        fl_pool_share(frame->buffer);
    return shared;
}

void fl_frame_free(fl_frame *frame)
{
    if (!frame)
        return;
    if (frame->buffer)
        fl_pool_give_back(frame->buffer);
    av_frame_free(&frame->decoded);
    free(frame);
}
