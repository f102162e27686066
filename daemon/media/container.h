/* Opens an input with libavformat, and words why one cannot be. Private to this folder.
 * Threads: one; any may set *stop. */
#pragma once

#include "media/link.h"
#include "media/source.h"

typedef struct {
    AVFormatContext *context;
    AVStream *video;
    bool is_still, is_device;
    bool is_feed;               /* It sends in real time, so it is probed no longer than it must be. */
    AVDictionary *left_options; /* Those that the demuxer did not take. */
    fl_deadline deadline;
    AVIOContext *pipe;
    int pipe_fd;
} fl_container;

/* `container` is zeroed, and stays where it is. On success or not, fl_container_close follows. */
FL_MUST_USE fl_status fl_container_open(fl_container *container, const fl_source_request *request,
                                        fl_error *err);
void fl_container_close(fl_container *container);
/* av_read_frame, within the deadline. */
FL_MUST_USE int fl_container_read(fl_container *container, AVPacket *packet);
