/* Encodes a branch's frames straight from their pinned buffers: with NVENC if it opens, else in software.
 * Ownership: the encoder borrows all of its request, and may keep frames until it is closed.
 * Threads: one at a time. */
#pragma once

#include "media/frame.h"
#include "media/packet.h"
#include "media/target.h"

typedef struct fl_encoder fl_encoder;

typedef struct {
    const char *name; /* For the log. */
    const fl_encoding_spec *spec;
    const fl_target *target;
    fl_ratio time_base, frame_rate;
    bool is_live;
    const struct AVFrame *colour_extras; /* The source's; read only while it opens. */
    fl_format filtered;                  /* What the branch's filters give. */
    fl_backend *backend;
    int pipelines; /* That share the cores; 0 counts as 1. */
} fl_encoder_request;

typedef struct {
    const char *name; /* "none" for a target that drops its frames; nothing is sent to such an encoder. */
    fl_format format; /* What it must be sent. */
    int frames_kept;  /* At most, by itself. */
    bool packets_hold_frames;
    long host_copies;
    const struct AVCodecContext *context;
    const struct AVFrame *colour_extras; /* Those that it keeps. */
} fl_encoder_info;

/* What the output's first encoder would have to be sent, found without opening it. */
FL_MUST_USE fl_status fl_encoder_forecast(fl_format *format, const fl_output_spec *spec,
                                          const fl_format *filtered, fl_error *err);

FL_MUST_USE fl_status fl_encoder_open(fl_encoder **out, const fl_encoder_request *request, fl_error *err);
void fl_encoder_close(fl_encoder *encoder);
const fl_encoder_info *fl_encoder_describe(const fl_encoder *encoder);

/* Takes the frame over, on failure too. NULL says that there are no more. Receive all packets before the
 * next. */
FL_MUST_USE fl_status fl_encoder_send(fl_encoder *encoder, fl_frame *frame, bool as_keyframe, fl_error *err);
/* FL_END when there is none for now. */
FL_MUST_USE fl_status fl_encoder_receive(fl_encoder *encoder, fl_packet **packet, fl_error *err);

/* The ratio that a user means: 29.97 is 30000/1001. */
fl_ratio fl_frame_rate_of(double fps);
