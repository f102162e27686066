/* Puts the packets of all tracks in order of time, so that a cut at a keyframe divides the sound there too.
 * Private to this folder. Ownership: it owns the packets that it holds. Threads: one at a time. */
#pragma once

#include "media/libav.h"

typedef struct {
    AVPacket *packet;
    double time;
    bool is_awaited;
} fl_interleaved;

/* Starts zeroed, but for the first two fields. */
typedef struct {
    int awaited_tracks; /* Video and sound; subtitles are too sparse to wait for. */
    double patience;    /* How far one track may get ahead before the others are no longer waited for. */
    fl_interleaved *held;
    int count, capacity;
    double video_time;
} fl_interleaver;

/* Takes the packet's content, and leaves it empty. False if memory ran out. */
FL_MUST_USE bool fl_interleaver_add(fl_interleaver *interleaver, AVPacket *packet, bool is_awaited);
/* NULL if none is due. */
AVPacket *fl_interleaver_take(fl_interleaver *interleaver, bool no_more_come);
void fl_interleaver_free(fl_interleaver *interleaver);
