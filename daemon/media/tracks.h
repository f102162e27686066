/* A pipeline's sound and subtitles, each in every form that some output needs. They outlive the input, so a
 * camera may come back with other sound, or none.
 * Ownership: a packet passes to whoever is given it. Threads: one at a time. */
#pragma once

#include "media/source.h"
#include "media/target.h"

typedef struct fl_tracks fl_tracks;

/* It is given NULL in place of a packet for which memory ran out. */
typedef struct {
    void (*take)(void *context, fl_packet *packet);
    void *context;
} fl_packet_outlet;

FL_MUST_USE fl_status fl_tracks_create(fl_tracks **out, const char *name, bool is_live,
                                       fl_packet_outlet outlet, fl_error *err);
void fl_tracks_destroy(fl_tracks *tracks);

typedef struct {
    int number; /* That its packets will have; -1 if the output is not to get the track. */
    const struct AVCodecParameters *parameters;
} fl_carried;

/* Finds the form in which an output gets a track of the input. One that it cannot hold is named in a warning.
 */
FL_MUST_USE fl_status fl_tracks_choose(fl_tracks *tracks, const struct AVFormatContext *input, int index,
                                       const fl_output_spec *spec, const fl_target *target,
                                       fl_carried *carried, fl_error *err);

bool fl_tracks_are_empty(const fl_tracks *tracks);

/* From now on packets come from this source, whose sound tracks stand in for the earlier ones, in order. */
void fl_tracks_follow(fl_tracks *tracks, const fl_source_info *source);
void fl_tracks_feed(fl_tracks *tracks, fl_packet *packet);
/* Adds silence up to that time. A track that the source has may be behind by `lag` without getting any. */
void fl_tracks_fill(fl_tracks *tracks, double seconds, double lag);
/* After the last packet. */
void fl_tracks_flush(fl_tracks *tracks);
