#include "pipeline/live_clock.h"

#include <math.h>

/* Matroska and FLV count in milliseconds. */
static const double LEAST_INTERVAL = 0.002;
static const double GRACE_SECONDS = 2, CATCH_UP_SECONDS = 0.5;
static const double SHORTEST_CARD = 1.0 / 30, LONGEST_CARD = 0.5;

static double time_at(const fl_live_clock *clock, double now)
{
    return clock->anchor + (now - clock->anchor_time);
}

void fl_live_clock_connect(fl_live_clock *clock, double usual_interval)
{
    clock->has_offset = false;
    clock->usual_interval = clock->intervals[0] = clock->intervals[1] = usual_interval;
}

double fl_live_clock_place_frame(fl_live_clock *clock, double stamp, double now)
{
    const bool follows_frame = clock->has_offset && !clock->shows_cards;
    const double present = clock->has_begun ? fmax(time_at(clock, now), clock->latest + LEAST_INTERVAL) : 0;
    if (isnan(stamp)) {
        stamp = present;
        clock->offset = 0;
    } else if (!clock->has_offset) {
        clock->offset = present - stamp;
    } else if (clock->shows_cards && stamp + clock->offset < clock->latest + LEAST_INTERVAL) {
        /* A backlog soon catches up with the cards. A camera whose clock stood still never would. */
        clock->late_since = clock->late_since > 0 ? clock->late_since : now;
        if (now - clock->late_since < CATCH_UP_SECONDS)
            return NAN;
        clock->offset = present - stamp;
    }
    const double placed =
        clock->has_begun ? fmax(stamp + clock->offset, clock->latest + LEAST_INTERVAL / 2) : 0;
    if (follows_frame) {
        clock->intervals[1] = clock->intervals[0];
        clock->intervals[0] = placed - clock->latest;
    }
    clock->has_begun = clock->has_offset = true;
    clock->shows_cards = false;
    clock->late_since = 0;
    clock->anchor_time = now;
    return clock->anchor = clock->latest = placed;
}

/* One long gap is a lost frame; two are a camera that has slowed down. */
double fl_live_clock_frame_interval(const fl_live_clock *clock)
{
    return fmin(clock->intervals[0], clock->intervals[1]);
}

double fl_live_clock_card_interval(const fl_live_clock *clock)
{
    return fmin(fmax(clock->usual_interval, SHORTEST_CARD), LONGEST_CARD);
}

static double lag_of(const fl_live_clock *clock, bool is_connected)
{
    const double interval = fmax(clock->usual_interval, fmax(clock->intervals[0], clock->intervals[1]));
    return is_connected ? fmax(GRACE_SECONDS, 2 * interval) : 0;
}

double fl_live_clock_card_due(const fl_live_clock *clock, bool is_connected)
{
    return clock->anchor_time + (clock->latest - clock->anchor) + fl_live_clock_card_interval(clock) +
           lag_of(clock, is_connected);
}

double fl_live_clock_place_card(fl_live_clock *clock, bool is_connected, double now)
{
    const double interval = fl_live_clock_card_interval(clock);
    const double behind = time_at(clock, now) - lag_of(clock, is_connected) - clock->latest;
    clock->shows_cards = true;
    return clock->latest += interval * fmax(floor(behind / interval), 1);
}
