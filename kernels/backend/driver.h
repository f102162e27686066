/* What cpu.c and cuda.c provide, and the parts of their objects that are common. Private to this folder, and
 * to tests that put a faulty driver in a real one's place. */
#pragma once

#include <pthread.h>

#include "backend/memory.h"

typedef struct {
    fl_status (*allocate)(fl_backend *backend, fl_memory_kind kind, size_t bytes, void **out, fl_error *err);
    void (*free)(fl_backend *backend, fl_memory_kind kind, void *data);
    fl_status (*stream_create)(fl_backend *backend, fl_stream **out, fl_error *err);
    void (*stream_destroy)(fl_stream *stream);
    fl_status (*event_create)(fl_backend *backend, fl_event_use use, fl_event **out, fl_error *err);
    void (*event_destroy)(fl_event *event);
    void (*copy)(fl_stream *stream, void *to, const void *from, size_t bytes);
    void (*record)(fl_stream *stream, fl_event *event);
    void (*await)(fl_stream *stream, fl_event *event);
    void (*finish)(fl_stream *stream);
    fl_status (*event_wait)(fl_event *event, fl_error *err);
    fl_status (*event_elapsed)(fl_event *from, fl_event *to, double *seconds, fl_error *err);
} fl_driver;

enum { FL_CACHED_BLOCKS = 256 };

struct fl_backend {
    const fl_driver *driver;
    fl_backend_info info;
    atomic_long allocations;
    atomic_size_t held_bytes; /* Of both kinds, in use or cached. */
    pthread_mutex_t cache_lock;
    fl_block cache[FL_CACHED_BLOCKS]; /* Oldest first. */
    int cached_count;
    size_t cached_bytes;
};

/* A driver's own streams and events begin with these. */
struct fl_stream {
    fl_backend *backend;
    fl_status status;
    fl_error error;
};

struct fl_event {
    fl_backend *backend;
};

FL_MUST_USE fl_status fl_backend_create(fl_backend **out, const fl_driver *driver,
                                        const fl_backend_info *info, fl_error *err);
void fl_backend_empty_cache(fl_backend *backend);
