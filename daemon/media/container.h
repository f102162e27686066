/* Opens an input with libavformat, and words why one cannot be. Private to this folder.
 * Threads: one; any may set *stop. */
#pragma once

#include <stdatomic.h>

#include "media/libav.h"

typedef struct {
    AVFormatContext *context;
    AVStream *video;
    bool is_still;
    AVDictionary *left_options; /* Those that the demuxer did not take. */
    const atomic_int *stop;
    AVIOContext *pipe;
    int pipe_fd;
} fl_container;

/* `container` is zeroed, and stays where it is. On success or not, fl_container_close follows. */
FL_MUST_USE fl_status fl_container_open(fl_container *container, const char *url, const fl_texts *options,
                                        const atomic_int *stop, fl_error *err);
void fl_container_close(fl_container *container);
