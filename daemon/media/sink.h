/* Where an output's packets go: a file, a recording, a playlist, a server or numbered pictures. After a
 * failure a sink is fit only to be closed; a live output then opens another. Ownership: the sink borrows all
 * of its request. Threads: one at a time. */
#pragma once

#include "media/layout.h"

/* A file that an output with `when` has closed. Times are the packets', in seconds. */
typedef struct {
    const char *path;
    double start, end;
} fl_clip;

typedef struct {
    const char *name; /* For the log. */
    const fl_output_spec *spec;
    const fl_target *target;
    const fl_layout *layout;
    const atomic_int *stop; /* Once it is set, a server gets only a moment more. */
    bool is_live;
    bool is_resumed; /* An earlier sink of this output has written something, which must stay. */
    void (*on_clip)(void *context, const fl_clip *clip);
    void *context;
} fl_sink_request;

typedef struct fl_sink fl_sink;

/* Each kind of sink begins with this. */
struct fl_sink {
    fl_sink_request request;
    bool has_delivered; /* The disk or server has taken something. */
    /* The first video packet is a keyframe. Leaves the packet fit only to be freed. */
    fl_status (*write)(fl_sink *sink, fl_packet *packet, fl_error *err);
    fl_status (*finish)(fl_sink *sink, fl_error *err);
    /* What was not finished is removed, unless it plays. */
    void (*close)(fl_sink *sink);
};

/* FL_ERR_USAGE if trying again cannot help. */
FL_MUST_USE fl_status fl_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err);
