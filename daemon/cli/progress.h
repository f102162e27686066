/* A bar with speed and time left, on standard error if that is a terminal.
 * Threads: one starts and stops it; a thread of its own draws. */
#pragma once

#include "base/thread.h"
#include "pipeline/pipeline.h"

typedef struct {
    fl_progress progress; /* For the job to keep current. */
    const char *unit;
    fl_thread thread;
    pthread_mutex_t lock;
    pthread_cond_t stopping;
    bool is_stopped;
} fl_progress_bar;

/* `unit` is what is counted, such as "frames". */
void fl_progress_bar_start(fl_progress_bar *bar, const char *unit);
/* Removes the bar from the terminal. */
void fl_progress_bar_stop(fl_progress_bar *bar);
