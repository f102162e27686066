/* A named thread. Joining one that is zeroed, or that failed to start, does nothing.
 * Threads: whoever starts one joins it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/status.h"

typedef struct {
    pthread_t handle;
    bool started;
} fl_thread;

FL_MUST_USE fl_status fl_thread_start(fl_thread *thread, const char *name, void *(*run)(void *),
                                      void *argument, fl_error *err);
void fl_thread_join(fl_thread *thread);

/* A condition whose deadlines go by fl_now. The wait is false once the deadline, which may be INFINITY, has
 * passed. */
void fl_condition_init(pthread_cond_t *condition);
bool fl_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);
/* Until the deadline, or soon after *stop is set. False if it was. */
bool fl_sleep_until(double deadline, const atomic_int *stop);
