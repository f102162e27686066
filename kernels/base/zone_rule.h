/* The yearly rule with which a zone file ends, in POSIX's spelling: "CET-1CEST,M3.5.0,M10.5.0/3".
 * Private to this folder. Threads: any. */
#pragma once

#include <time.h>

#include "base/macros.h"

/* When in a year the clocks change. */
typedef struct {
    /* 'M': a weekday of a month. 'J': a day from 1, never counting 29 February. Else a day from 0. */
    char form;
    int month, week; /* Week 5 is the last. */
    int day;
    int seconds; /* After that day's midnight, on the clock as it stands before the change. */
} fl_clock_change;

/* Each pair is for standard time and then for summer time, whose name is empty if there is none. */
typedef struct {
    char names[2][16];
    int offsets[2];
    fl_clock_change ends[2];
} fl_zone_rule;

typedef struct {
    int offset; /* Seconds ahead of UTC. */
    bool is_summer;
    const char *name; /* Borrowed. */
} fl_clock_setting;

bool fl_zone_rule_parse(fl_zone_rule *rule, const char *text);
fl_clock_setting fl_zone_rule_setting(const fl_zone_rule *rule, time_t seconds);
