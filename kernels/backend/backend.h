/* Memory, streams and events, the same on a GPU and on the CPU.
 * A stream runs what is queued on it in order, some time later. Queueing does not return a status: the stream
 *   keeps its first failure, and fl_stream_check or a wait reports it.
 * Ownership: a back end outlives its blocks, streams and events. Memory outlives the work queued on it.
 * Threads: any thread may use a back end. One thread at a time queues on a stream. */
#pragma once

#include "base/status.h"

FL_BEGIN_C

typedef struct fl_backend fl_backend;
typedef struct fl_stream fl_stream;
typedef struct fl_event fl_event;

typedef enum { FL_BACKEND_CPU, FL_BACKEND_CUDA } fl_backend_kind;

/* Any event can join two streams. The further uses each cost the stream that records it some microseconds. */
typedef enum { FL_EVENT_JOINING, FL_EVENT_WAITED_FOR, FL_EVENT_TIMED } fl_event_use;

typedef struct {
    fl_backend_kind kind;
    const char *kind_name;
    int index;
    char name[256];
    size_t memory_bytes;
    int capability_major, capability_minor;
    bool shares_host_memory; /* Kernels reach host buffers directly, so nothing needs uploading. */
    void *cuda_context;      /* The primary context, for libav. */
} fl_backend_info;

FL_MUST_USE fl_status fl_backend_open_cpu(fl_backend **out, fl_error *err);
/* Starts the GPU's context, which takes some tenths of a second. The error says why there is no usable GPU.
 */
FL_MUST_USE fl_status fl_backend_open_cuda(fl_backend **out, int index, fl_error *err);
FL_MUST_USE fl_status fl_cuda_device_count(int *count, fl_error *err);
void fl_backend_close(fl_backend *backend);
const fl_backend_info *fl_backend_describe(const fl_backend *backend);
/* Fails, and only then touches `err`, if a fault has ruined the device's context for this process. */
FL_MUST_USE fl_status fl_backend_check(fl_backend *backend, fl_error *err);

/* Destroying a stream waits until it is idle. Both destroy calls take NULL too. */
FL_MUST_USE fl_status fl_stream_create(fl_backend *backend, fl_stream **out, fl_error *err);
void fl_stream_destroy(fl_stream *stream);
FL_MUST_USE fl_status fl_event_create(fl_backend *backend, fl_event_use use, fl_event **out, fl_error *err);
void fl_event_destroy(fl_event *event);

/* Between any two of pinned and device memory. */
void fl_stream_copy(fl_stream *stream, void *to, const void *from, size_t bytes);
void fl_stream_record(fl_stream *stream, fl_event *event);
/* Holds the stream back until the event's latest recording is reached. One never recorded holds nothing. */
void fl_stream_await(fl_stream *stream, fl_event *event);

/* CPU streams only: calls `run` on the stream's thread with a copy of the argument. */
enum { FL_MAX_TASK_BYTES = 640 };
void fl_stream_call(fl_stream *stream, void (*run)(const void *), const void *argument, size_t bytes);

/* CUDA streams only: the cudaStream_t, with its GPU made current on this thread. */
void *fl_stream_cuda(fl_stream *stream);
/* CUDA streams only: keeps the failure, if any, of the kernels that this thread has just launched. */
void fl_stream_note_launch(fl_stream *stream);

/* Reports what has gone wrong so far, without waiting. */
FL_MUST_USE fl_status fl_stream_check(fl_stream *stream, fl_error *err);
/* These two sleep, and report failures of the work that they waited for. */
FL_MUST_USE fl_status fl_stream_finish(fl_stream *stream, fl_error *err);
FL_MUST_USE fl_status fl_event_wait(fl_event *event, fl_error *err);
/* Both events have been reached. */
FL_MUST_USE fl_status fl_event_elapsed(fl_event *from, fl_event *to, double *seconds, fl_error *err);

FL_END_C
