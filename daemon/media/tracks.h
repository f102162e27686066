/* Carries what is not picture from an input to an output: sound, subtitles, chapters and tags.
 * What the output cannot hold is named in a warning. Private to this folder. Threads: the source's. */
#pragma once

#include "media/libav.h"
#include "media/muxer.h"

typedef struct {
    int *outputs; /* For each input track its output track, or -1. The caller frees it. */
    int count;
} fl_track_map;

/* `output` has its video as its only track so far. */
FL_MUST_USE fl_status fl_tracks_carry(fl_track_map *map, AVFormatContext *output,
                                      const fl_muxer_request *request, fl_error *err);
