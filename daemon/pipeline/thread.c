#include "pipeline/thread.h"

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
