/* Where frames come from: a file, pipe or URL through libav, or the built-in scene.
 * Opening only looks; starting, once a back end has been chosen from what was seen, makes it ready to decode.
 * Ownership: a source outlives its frames. Threads: one, the pipeline's decoder thread. */
#pragma once

#include "config/spec.h"
#include "media/frame.h"
#include "media/packet.h"

/* How long, beyond its timeout, a feed may come and give no picture. Some cameras send a keyframe only every
 * ten seconds or more. */
enum { FL_UNDECODABLE_SECONDS = 30 };

typedef struct {
    fl_format format; /* A guess from the headers: the frames carry the truth. */
    fl_ratio time_base;
    fl_ratio frame_rate;  /* A feed may tell it only with its first frame, or leave it 0. */
    int64_t frame_count;  /* An estimate; 0 if unknown or endless. */
    bool is_still;        /* One picture. */
    bool is_stored;       /* It can be read faster than it plays. */
    bool may_return;      /* Its end is an outage. */
    bool lacks_times;     /* Its timestamps are made up. */
    double creation_time; /* Of its first frame, since 1970; 0 if it does not say. */
    const char *codec;
    const struct AVFormatContext *container; /* For its other tracks and its tags; may be NULL. */
    int video_track;

    /* These change as it runs. */
    const char *decoder;                 /* "nvdec", "software" or "none". */
    fl_error decoder_reason;             /* Why not NVDEC, where that was wanted. */
    fl_error damage;                     /* What could not be read, if anything. */
    const struct AVFrame *colour_extras; /* From the first frame on; may be NULL. */
    int decoders;                        /* The most that have worked at once; 0 counts as 1. */
    size_t own_bytes[FL_MEMORY_KINDS];   /* Theirs, for frames that wait for their turn. */
    long host_copies;
    double idle_seconds; /* Spent waiting for a feed. */
} fl_source_info;

/* All of it outlives the source. */
typedef struct {
    const char *name; /* For the log. */
    fl_backend *backend;
    fl_stream *upload;
    fl_pool *pool;                       /* The source fills it when it knows the frames' size. */
    int frames_held;                     /* How many the pipeline holds at most. */
    const atomic_int *pipelines_running; /* In this process. NULL for a live one, which has one decoder. */
} fl_source_setup;

/* A frame, or else a packet of another track. The reader owns it. */
typedef struct {
    fl_frame *frame;
    fl_packet *packet;
} fl_item;

typedef struct fl_source fl_source;

/* Each kind of source begins with this. */
struct fl_source {
    fl_source_info info;
    fl_status (*start)(fl_source *source, const fl_source_setup *setup, fl_error *err);
    /* FL_END after the last frame, when the decoder has been drained. */
    fl_status (*read)(fl_source *source, fl_item *item, fl_error *err);
    void (*close)(fl_source *source);
    /* May be NULL. Before the first read: skips what frames from that time on do not need, if it can. */
    void (*skip_towards)(fl_source *source, double seconds);
};

typedef struct {
    const fl_input_spec *spec;
    const atomic_int
        *stop; /* Any thread may set it, which ends the input as soon as possible, even in a wait. */
    bool is_live;
} fl_source_request;

FL_MUST_USE fl_status fl_source_open(fl_source **out, const fl_source_request *request, fl_error *err);
/* What can be told without opening it. */
FL_MUST_USE fl_status fl_source_check(const fl_input_spec *spec, fl_error *err);

FL_MUST_USE fl_status fl_demuxed_source_open(fl_source **out, const fl_source_request *request,
                                             fl_error *err);
FL_MUST_USE fl_status fl_demo_source_open(fl_source **out, const fl_source_request *request, fl_error *err);
