/* Moves one track's timestamps onto the job's timeline, which starts at zero and never goes back.
 * Private to this folder. Threads: one. */
#pragma once

#include "media/libav.h"

typedef struct {
    AVRational time_base;
    bool may_jump; /* The container's clock can leap forwards with no time passing, as in joined TS files. */
    bool started;
    int64_t offset, last, expected;
} fl_track_clock;

/* `origin` is the input's moment that becomes zero, in microseconds, and the same for all tracks; the first
 * timestamp seen sets it if it is AV_NOPTS_VALUE. `stamp` may be that too. */
int64_t fl_track_clock_place(fl_track_clock *clock, int64_t *origin, int64_t stamp, int64_t duration);
