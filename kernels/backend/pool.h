/* Buffers that frames pass through again and again. A pool never waits: a decoder that had to wait for
 * a buffer could be waiting for itself. It grows instead, so fill it beforehand.
 * Ownership: the pool owns its buffers; all must be back before it is destroyed. Threads: any. */
#pragma once

#include "backend/memory.h"

typedef struct fl_pool fl_pool;

typedef struct fl_buffer {
    fl_block block;
    bool fresh; /* Taken for the first time: it may still hold another pipeline's picture. */
    int holders;
    fl_pool *pool;
    struct fl_buffer *next;
} fl_buffer;

FL_MUST_USE fl_status fl_pool_create(fl_pool **out, fl_account *account, fl_memory_kind kind, fl_error *err);
void fl_pool_destroy(fl_pool *pool);

/* Grows the pool to `count` buffers of the size last taken or given here, whichever is larger. */
FL_MUST_USE fl_status fl_pool_fill(fl_pool *pool, size_t bytes, int count, fl_error *err);
FL_MUST_USE fl_status fl_pool_take(fl_pool *pool, size_t bytes, fl_buffer **out, fl_error *err);
/* One more holder, who gives it back too. From then on all of them only read it. */
void fl_pool_share(fl_buffer *buffer);
void fl_pool_give_back(fl_buffer *buffer);

/* Whether the address lies in one of the pool's buffers. */
bool fl_pool_owns(fl_pool *pool, const void *address);
