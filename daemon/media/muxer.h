/* One run of a libav muxer, from header to trailer, and the kinds of sink that are built on it.
 * Private to this folder. Threads: one at a time. */
#pragma once

#include "media/libav.h"
#include "media/sink.h"

typedef struct {
    const fl_sink_request *request;
    AVFormatContext *context;
    AVDictionary *options; /* What libav has not taken yet. */
    bool starts_at_zero, has_origin;
    double origin;
} fl_muxer;

/* `defaults` are "key=value,...", which the user's format options override. On success or not, fl_muxer_free
 * follows; that takes a zeroed muxer too. The caller opens and closes `context->pb`. */
FL_MUST_USE fl_status fl_muxer_create(fl_muxer *muxer, const fl_sink_request *request, const char *defaults,
                                      fl_error *err);
void fl_muxer_free(fl_muxer *muxer);

/* Gives libav's code for a failure that the caller words, and fails for one that the options have caused. */
FL_MUST_USE fl_status fl_muxer_write_header(fl_muxer *muxer, int *code, fl_error *err);
/* Returns libav's code. */
FL_MUST_USE int fl_muxer_write(fl_muxer *muxer, AVPacket *packet, bool interleaves);
/* Words a failure to write to a disk or pipe. */
FL_MUST_USE fl_status fl_check_written(const char *url, int code, fl_error *err);

/* Each sets *out as soon as there is something to close, on failure too. */
FL_MUST_USE fl_status fl_file_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err);
FL_MUST_USE fl_status fl_recording_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err);
FL_MUST_USE fl_status fl_playlist_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err);
FL_MUST_USE fl_status fl_network_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err);
FL_MUST_USE fl_status fl_pictures_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err);
