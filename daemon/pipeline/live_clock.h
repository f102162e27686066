/* A live pipeline's one timeline. It follows the input's own times while frames come, and the system's clock
 * while none do. Each connection gets one offset onto it, which picture and sound share. Starts zeroed. Times
 * are in seconds, and `now` goes by fl_now. Threads: one at a time. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool has_begun, has_offset, shows_cards;
    double offset;
    double anchor, anchor_time; /* The latest frame, and when it came. */
    double latest;              /* Of the latest frame or card. */
    double usual_interval, intervals[2];
    double late_since;
} fl_live_clock;

/* The next frame begins a connection, whose frames are said to be that far apart. */
void fl_live_clock_connect(fl_live_clock *clock, double usual_interval);
/* `stamp` is NAN to go by arrival. Gives NAN for a frame whose time a card has taken. */
double fl_live_clock_place_frame(fl_live_clock *clock, double stamp, double now);
/* How long the latest frame is likely to last. */
double fl_live_clock_frame_interval(const fl_live_clock *clock);

/* While the input is connected, cards wait a while for late frames, and then stay that far behind. */
double fl_live_clock_card_due(const fl_live_clock *clock, bool is_connected);
double fl_live_clock_place_card(fl_live_clock *clock, bool is_connected, double now);
double fl_live_clock_card_interval(const fl_live_clock *clock);
