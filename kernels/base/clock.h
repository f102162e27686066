/* Time for measuring and pacing. Any thread, and signal handlers too. */
#pragma once

#include <time.h>

/* Seconds since some fixed moment; never goes back. */
static inline double fl_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Seconds since 1970; may jump either way. */
static inline double fl_wall_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline struct timespec fl_timespec(double seconds)
{
    const time_t whole = (time_t)seconds;
    return (struct timespec){ whole, (long)((seconds - (double)whole) * 1e9) };
}
