/* The CPU's streams are threads, so the pipeline's ordering is tested for real where there is no GPU. */
#include "backend/driver.h"

#include <assert.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/parallel.h"
#include "base/clock.h"
#include "base/thread.h"

enum { QUEUED_TASKS = 64 };

typedef struct {
    void (*run)(const void *argument);
    alignas(max_align_t) char argument[FL_MAX_TASK_BYTES];
} task;

typedef struct {
    fl_stream base;
    fl_thread thread;
    pthread_mutex_t lock;
    pthread_cond_t task_queued, task_done;
    task tasks[QUEUED_TASKS];
    uint64_t queued, done;
    bool closing;
} cpu_stream;

typedef struct {
    fl_event base;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    uint64_t recorded, reached;
    double time;
} cpu_event;

typedef struct {
    cpu_event *event;
    uint64_t recording;
} event_task;

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} copy_task;

static fl_status allocate(fl_backend *backend, fl_memory_kind kind, size_t bytes, void **out, fl_error *err)
{
    (void)kind;
    /* Linux would promise it, and kill the process without a word once it was used. */
    if (backend->held_bytes + bytes > backend->info.memory_bytes / 10 * 9)
        return fl_fail(err, FL_ERR_MEMORY, "the job needs more memory than this machine has");
    return posix_memalign(out, 256, bytes) == 0 ? FL_OK : fl_fail(err, FL_ERR_MEMORY, "out of memory");
}

static void free_memory(fl_backend *backend, fl_memory_kind kind, void *data)
{
    (void)backend;
    (void)kind;
    free(data);
}

static void *run_tasks(void *argument)
{
    cpu_stream *stream = argument;
    pthread_mutex_lock(&stream->lock);
    while (stream->done < stream->queued || !stream->closing) {
        if (stream->done == stream->queued) {
            pthread_cond_wait(&stream->task_queued, &stream->lock);
            continue;
        }
        const task *next = &stream->tasks[stream->done % QUEUED_TASKS];
        pthread_mutex_unlock(&stream->lock);
        next->run(next->argument);
        pthread_mutex_lock(&stream->lock);
        stream->done++;
        pthread_cond_broadcast(&stream->task_done);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

void fl_stream_call(fl_stream *stream, void (*run)(const void *), const void *argument, size_t bytes)
{
    assert(stream->backend->info.kind == FL_BACKEND_CPU && bytes <= FL_MAX_TASK_BYTES);
    cpu_stream *own = (cpu_stream *)stream;
    pthread_mutex_lock(&own->lock);
    while (own->queued - own->done == QUEUED_TASKS)
        pthread_cond_wait(&own->task_done, &own->lock);
    task *added = &own->tasks[own->queued++ % QUEUED_TASKS];
    added->run = run;
    memcpy(added->argument, argument, bytes);
    pthread_cond_signal(&own->task_queued);
    pthread_mutex_unlock(&own->lock);
}

static fl_status stream_create(fl_backend *backend, fl_stream **out, fl_error *err)
{
    cpu_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return fl_fail_memory(err);
    stream->base.backend = backend;
    pthread_mutex_init(&stream->lock, NULL);
    pthread_cond_init(&stream->task_queued, NULL);
    pthread_cond_init(&stream->task_done, NULL);
    const fl_status status = fl_thread_start(&stream->thread, "fl-stream", run_tasks, stream, err);
    if (status == FL_OK)
        *out = &stream->base;
    else
        free(stream);
    return status;
}

static void stream_destroy(fl_stream *base)
{
    cpu_stream *stream = (cpu_stream *)base;
    pthread_mutex_lock(&stream->lock);
    stream->closing = true;
    pthread_cond_signal(&stream->task_queued);
    pthread_mutex_unlock(&stream->lock);
    fl_thread_join(&stream->thread);
    pthread_cond_destroy(&stream->task_queued);
    pthread_cond_destroy(&stream->task_done);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
}

static void finish(fl_stream *base)
{
    cpu_stream *stream = (cpu_stream *)base;
    pthread_mutex_lock(&stream->lock);
    while (stream->done < stream->queued)
        pthread_cond_wait(&stream->task_done, &stream->lock);
    pthread_mutex_unlock(&stream->lock);
}

static void run_copy(const void *argument)
{
    const copy_task *copy = argument;
    memcpy(copy->to, copy->from, copy->bytes);
}

static void copy(fl_stream *stream, void *to, const void *from, size_t bytes)
{
    fl_stream_call(stream, run_copy, &(copy_task){ to, from, bytes }, sizeof(copy_task));
}

static fl_status event_create(fl_backend *backend, fl_event_use use, fl_event **out, fl_error *err)
{
    (void)use;
    cpu_event *event = calloc(1, sizeof *event);
    if (!event)
        return fl_fail_memory(err);
    event->base.backend = backend;
    pthread_mutex_init(&event->lock, NULL);
    pthread_cond_init(&event->advanced, NULL);
    *out = &event->base;
    return FL_OK;
}

static void event_destroy(fl_event *base)
{
    cpu_event *event = (cpu_event *)base;
    pthread_cond_destroy(&event->advanced);
    pthread_mutex_destroy(&event->lock);
    free(event);
}

static event_task latest_recording(fl_event *base, int new_recordings)
{
    cpu_event *event = (cpu_event *)base;
    pthread_mutex_lock(&event->lock);
    event->recorded += new_recordings;
    const event_task latest = { event, event->recorded };
    pthread_mutex_unlock(&event->lock);
    return latest;
}

static void run_record(const void *argument)
{
    const event_task *record = argument;
    pthread_mutex_lock(&record->event->lock);
    record->event->reached = record->recording;
    record->event->time = fl_now();
    pthread_cond_broadcast(&record->event->advanced);
    pthread_mutex_unlock(&record->event->lock);
}

static void run_await(const void *argument)
{
    const event_task *await = argument;
    pthread_mutex_lock(&await->event->lock);
    while (await->event->reached < await->recording)
        pthread_cond_wait(&await->event->advanced, &await->event->lock);
    pthread_mutex_unlock(&await->event->lock);
}

static void record(fl_stream *stream, fl_event *event)
{
    const event_task recording = latest_recording(event, 1);
    fl_stream_call(stream, run_record, &recording, sizeof recording);
}

static void await(fl_stream *stream, fl_event *event)
{
    const event_task recording = latest_recording(event, 0);
    fl_stream_call(stream, run_await, &recording, sizeof recording);
}

static fl_status event_wait(fl_event *event, fl_error *err)
{
    (void)err;
    const event_task recording = latest_recording(event, 0);
    run_await(&recording);
    return FL_OK;
}

static fl_status event_elapsed(fl_event *from, fl_event *to, double *seconds, fl_error *err)
{
    (void)err;
    *seconds = ((cpu_event *)to)->time - ((cpu_event *)from)->time;
    return FL_OK;
}

fl_status fl_backend_open_cpu(fl_backend **out, fl_error *err)
{
    static const fl_driver driver = {
        allocate, free_memory, stream_create, stream_destroy, event_create, event_destroy,
        copy,     record,      await,         finish,         event_wait,   event_elapsed,
    };
    fl_backend_info info = {
        .kind = FL_BACKEND_CPU,
        .kind_name = "cpu",
        .memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
        .shares_host_memory = true,
    };
    snprintf(info.name, sizeof info.name, "%d core%s", fl_core_count(), fl_core_count() == 1 ? "" : "s");
    return fl_backend_create(out, &driver, &info, err);
}
