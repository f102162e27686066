#include "backend/driver.h"

#include <stdlib.h>

fl_status fl_backend_create(fl_backend **out, const fl_driver *driver, const fl_backend_info *info,
                            fl_error *err)
{
    fl_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return fl_fail_memory(err);
    backend->driver = driver;
    backend->info = *info;
    pthread_mutex_init(&backend->cache_lock, NULL);
    *out = backend;
    return FL_OK;
}

void fl_backend_close(fl_backend *backend)
{
    if (!backend)
        return;
    fl_backend_empty_cache(backend);
    pthread_mutex_destroy(&backend->cache_lock);
    free(backend);
}

const fl_backend_info *fl_backend_describe(const fl_backend *backend)
{
    return &backend->info;
}

fl_status fl_backend_check(fl_backend *backend, fl_error *err)
{
    fl_stream *stream = NULL;
    fl_error fault;
    fl_status status = fl_stream_create(backend, &stream, &fault);
    if (status == FL_OK)
        status = fl_stream_finish(stream, &fault);
    fl_stream_destroy(stream);
    if (status != FL_ERR_DEVICE)
        return FL_OK;
    *err = fault;
    return status;
}

fl_status fl_stream_create(fl_backend *backend, fl_stream **out, fl_error *err)
{
    return backend->driver->stream_create(backend, out, err);
}

void fl_stream_destroy(fl_stream *stream)
{
    if (stream)
        stream->backend->driver->stream_destroy(stream);
}

fl_status fl_event_create(fl_backend *backend, fl_event_use use, fl_event **out, fl_error *err)
{
    return backend->driver->event_create(backend, use, out, err);
}

void fl_event_destroy(fl_event *event)
{
    if (event)
        event->backend->driver->event_destroy(event);
}

void fl_stream_copy(fl_stream *stream, void *to, const void *from, size_t bytes)
{
    stream->backend->driver->copy(stream, to, from, bytes);
}

void fl_stream_record(fl_stream *stream, fl_event *event)
{
    stream->backend->driver->record(stream, event);
}

void fl_stream_await(fl_stream *stream, fl_event *event)
{
    stream->backend->driver->await(stream, event);
}

fl_status fl_stream_check(fl_stream *stream, fl_error *err)
{
    if (stream->status != FL_OK)
        *err = stream->error;
    return stream->status;
}

fl_status fl_stream_finish(fl_stream *stream, fl_error *err)
{
    stream->backend->driver->finish(stream);
    return fl_stream_check(stream, err);
}

fl_status fl_event_wait(fl_event *event, fl_error *err)
{
    return event->backend->driver->event_wait(event, err);
}

fl_status fl_event_elapsed(fl_event *from, fl_event *to, double *seconds, fl_error *err)
{
    return from->backend->driver->event_elapsed(from, to, seconds, err);
}
