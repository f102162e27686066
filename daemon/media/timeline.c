#include "media/timeline.h"

/* Smaller steps are jitter, or a real pause, and must not move one track against the others. */
static const double JUMP_BACK_SECONDS = 0.5, JUMP_FORWARD_SECONDS = 10;

int64_t fl_track_clock_place(fl_track_clock *clock, int64_t *origin, int64_t stamp, int64_t duration)
{
    int64_t placed = clock->expected;
    if (stamp != AV_NOPTS_VALUE) {
        if (*origin == AV_NOPTS_VALUE)
            *origin = av_rescale_q(stamp, clock->time_base, AV_TIME_BASE_Q);
        if (!clock->started)
            clock->offset = -av_rescale_q(*origin, AV_TIME_BASE_Q, clock->time_base);
        placed = av_sat_add64(stamp, clock->offset);
        const double jump = ((double)placed - (double)clock->expected) * av_q2d(clock->time_base);
        const bool went_back = placed <= clock->last && jump < -JUMP_BACK_SECONDS;
        if (clock->started && (went_back || (clock->may_jump && jump > JUMP_FORWARD_SECONDS))) {
            clock->offset = av_sat_sub64(clock->expected, stamp);
            placed = clock->expected;
        }
    }
    if (clock->started && placed <= clock->last)
        placed = av_sat_add64(clock->last, 1);
    clock->started = true;
    clock->last = placed;
    clock->expected = av_sat_add64(placed, duration);
    return placed;
}
