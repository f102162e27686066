/* Moves one track's timestamps onto the job's timeline, which starts at zero and never goes back.
 * Private to this folder. Threads: one. */
#pragma once

#include "media/libav.h"

typedef struct {
    AVRational time_base;
    bool may_jump; /* The container's clock can leap forwards with no time passing, as in joined TS files. */
    bool started;
    int64_t offset, last, expected;
    double latest_demuxed; /* For fl_joins_place. */
} fl_track_clock;

/* `origin` is the input's moment that becomes zero, in microseconds, and the same for all tracks; the first
 * timestamp seen sets it if it is AV_NOPTS_VALUE. `stamp` may be that too. */
int64_t fl_track_clock_place(fl_track_clock *clock, int64_t *origin, int64_t stamp, int64_t duration);

/* For a feed's sound, whose stamps may be corrected while it runs: it takes the video's offset, so that the
 * two stay in step, and may go back. Only if that puts it seconds away from the video does it get an offset
 * of its own. */
int64_t fl_track_clock_follow(fl_track_clock *clock, const fl_track_clock *video, int64_t stamp,
                              int64_t duration);

/* Mends the jumps of a file that was joined from several, by one offset for all tracks, so that they stay in
 * step. Times are in seconds. */
typedef struct {
    double offset, earlier_offset;
    double video_end, sound_end; /* -INFINITY at the start. */
    bool has_jumped;
} fl_joins;

/* `latest` is the track's own, and starts as NAN. */
void fl_joins_place(fl_joins *joins, double *latest, AVPacket *packet, const AVStream *track,
                    int64_t usual_duration);

/* Repeats a file as one unbroken stream of packets, so that its decoder runs on. Starts zeroed. */
typedef struct {
    int64_t first, end; /* Of this round's video, in its time base. */
    int64_t offset;
    bool has_video;
} fl_loop;

/* False if it cannot go back, or the round had no video. */
bool fl_loop_rewind(fl_loop *loop, AVFormatContext *context, const AVStream *video);
void fl_loop_place(fl_loop *loop, AVPacket *packet, const AVFormatContext *context, const AVStream *video,
                   int64_t usual_duration);
