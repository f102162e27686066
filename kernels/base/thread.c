#include "base/thread.h"

#include <math.h>

#include "base/clock.h"

static const double STOP_POLL_SECONDS = 0.05;

fl_status fl_thread_start(fl_thread *thread, const char *name, void *(*run)(void *), void *argument,
                          fl_error *err)
{
    thread->started = pthread_create(&thread->handle, NULL, run, argument) == 0;
    if (!thread->started)
        return fl_fail(err, FL_ERR_MEMORY, "cannot start a thread; raise the limit on tasks or memory");
    pthread_setname_np(thread->handle, name);
    return FL_OK;
}

void fl_thread_join(fl_thread *thread)
{
    if (thread->started)
        pthread_join(thread->handle, NULL);
    thread->started = false;
}

void fl_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

bool fl_condition_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    if (isinf(deadline))
        return pthread_cond_wait(condition, lock) == 0;
    const struct timespec until = fl_timespec(deadline);
    return pthread_cond_timedwait(condition, lock, &until) == 0;
}

bool fl_sleep_until(double deadline, const atomic_int *stop)
{
    for (double left; !*stop && (left = deadline - fl_now()) > 0;) {
        const struct timespec nap = fl_timespec(fmin(left, STOP_POLL_SECONDS));
        nanosleep(&nap, NULL);
    }
    return !*stop;
}
