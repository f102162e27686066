/* Writes one output: an encoder's packets, and the source's sound, subtitles, chapters and tags.
 * Ownership: the muxer borrows its request's spec; the rest is read only while it opens.
 * Threads: it opens on the source's thread; then one writes, and any may call fl_muxer_takes. */
#pragma once

#include "media/encoder.h"

typedef struct fl_muxer fl_muxer;

typedef struct {
    const char *name; /* For the log. */
    const fl_output_spec *spec;
    const fl_target *target;
    const fl_source_info *source;
    const fl_encoder_info *encoder;
} fl_muxer_request;

FL_MUST_USE fl_status fl_muxer_open(fl_muxer **out, const fl_muxer_request *request, fl_error *err);
/* A file that was not finished is removed. */
void fl_muxer_close(fl_muxer *muxer);

/* Whether this output carries the packet's track. */
bool fl_muxer_takes(const fl_muxer *muxer, const fl_packet *packet);
/* Leaves the packet empty. */
FL_MUST_USE fl_status fl_muxer_write(fl_muxer *muxer, fl_packet *packet, fl_error *err);
/* Writes the end, and gives the file its name. */
FL_MUST_USE fl_status fl_muxer_finish(fl_muxer *muxer, fl_error *err);
