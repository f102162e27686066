/* A named thread. Joining one that is zeroed, or that failed to start, does nothing.
 * Threads: whoever starts one joins it. */
#pragma once

#include <pthread.h>

#include "base/status.h"

typedef struct {
    pthread_t handle;
    bool started;
} fl_thread;

FL_MUST_USE fl_status fl_thread_start(fl_thread *thread, const char *name, void *(*run)(void *),
                                      void *argument, fl_error *err);
void fl_thread_join(fl_thread *thread);
