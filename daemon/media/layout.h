/* What each file or connection of one output holds: its video, its other tracks, chapters and tags. It keeps
 * nothing of the source, so the output can open again at any time.
 * Threads: it is made on the source's thread; then any may read it. */
#pragma once

#include "media/encoder.h"
#include "media/tracks.h"

typedef struct fl_layout fl_layout;

typedef struct {
    const fl_output_spec *spec;
    const fl_target *target;
    const fl_encoder_info *encoder;
    const fl_source_info *source;
    fl_tracks *tracks;
    double start, end; /* The part of the input whose chapters are kept. */
} fl_layout_request;

FL_MUST_USE fl_status fl_layout_create(fl_layout **out, const fl_layout_request *request, fl_error *err);
void fl_layout_destroy(fl_layout *layout);
/* The output's track for the packet, or -1 if it does not carry it. */
int fl_layout_track_of(const fl_layout *layout, const fl_packet *packet);
/* A new muxer with these tracks, which has opened nothing yet. NULL if memory ran out. */
struct AVFormatContext *fl_layout_instantiate(const fl_layout *layout);
