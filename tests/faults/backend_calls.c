/* Puts a driver in front of each back end's own. Queued work still runs, as it may after a real failure. */
#include "backend/driver.h"
#include "faults/faults.h"

static fl_driver real[FL_BACKEND_CUDA + 1], faulty[FL_BACKEND_CUDA + 1];

static const fl_driver *real_of(const fl_backend *backend)
{
    return &real[backend->info.kind];
}

static fl_status call(fl_error *err)
{
    return is_to_fail(BACKEND_CALL) ? fl_fail(err, FL_ERR_DEVICE, "a planted failure") : FL_OK;
}

static const fl_driver *queue_on(fl_stream *stream)
{
    if (stream->status == FL_OK)
        stream->status = call(&stream->error);
    return real_of(stream->backend);
}

static fl_status allocate(fl_backend *backend, fl_memory_kind kind, size_t bytes, void **out, fl_error *err)
{
    FL_TRY(call(err));
    return real_of(backend)->allocate(backend, kind, bytes, out, err);
}

static fl_status stream_create(fl_backend *backend, fl_stream **out, fl_error *err)
{
    FL_TRY(call(err));
    return real_of(backend)->stream_create(backend, out, err);
}

static fl_status event_create(fl_backend *backend, fl_event_use use, fl_event **out, fl_error *err)
{
    FL_TRY(call(err));
    return real_of(backend)->event_create(backend, use, out, err);
}

static void copy(fl_stream *stream, void *to, const void *from, size_t bytes)
{
    queue_on(stream)->copy(stream, to, from, bytes);
}

static void record(fl_stream *stream, fl_event *event)
{
    queue_on(stream)->record(stream, event);
}

static void await(fl_stream *stream, fl_event *event)
{
    queue_on(stream)->await(stream, event);
}

static void finish(fl_stream *stream)
{
    queue_on(stream)->finish(stream);
}

static fl_status event_wait(fl_event *event, fl_error *err)
{
    FL_TRY(real_of(event->backend)->event_wait(event, err));
    return call(err);
}

static fl_status event_elapsed(fl_event *from, fl_event *to, double *seconds, fl_error *err)
{
    FL_TRY(call(err));
    return real_of(from->backend)->event_elapsed(from, to, seconds, err);
}

WRAP(fl_status, fl_backend_create,
     (fl_backend * *out, const fl_driver *driver, const fl_backend_info *info, fl_error *err))
{
    real[info->kind] = *driver;
    faulty[info->kind] = (fl_driver){ allocate,      driver->free,
                                      stream_create, driver->stream_destroy,
                                      event_create,  driver->event_destroy,
                                      copy,          record,
                                      await,         finish,
                                      event_wait,    event_elapsed };
    return real_fl_backend_create(out, &faulty[info->kind], info, err);
}

#ifdef FL_HAVE_CUDA
void queue_trap(fl_stream *stream);

WRAP(void, fl_stream_note_launch, (fl_stream * stream))
{
    real_fl_stream_note_launch(stream);
    if (is_to_fail(KERNEL))
        queue_trap(stream);
}
#endif
