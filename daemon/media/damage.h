/* Notices what a demuxer has lost, and words it together with the decoder's faults.
 * Private to this folder. Starts zeroed. Threads: one. */
#pragma once

#include "media/container.h"
#include "media/decoder.h"

typedef struct {
    fl_phrase problem; /* The first; empty if there was none. */
    int suspect_age;   /* Video packets since a break in a TS file that may yet prove to be a join. */
    int64_t video_packets;
} fl_damage;

/* After each read, with its code. */
void fl_damage_watch(fl_damage *damage, const fl_container *container, int code, const AVPacket *packet);
/* After the whole input has been read. */
void fl_damage_compare_with_index(fl_damage *damage, const fl_container *container);
/* The first cause, or NULL if nothing was lost. */
const char *fl_damage_cause(const fl_damage *damage, const fl_decoder_faults *faults);
