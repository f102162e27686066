#include "backend/pool.h"

#include <pthread.h>
#include <stdlib.h>

struct fl_pool {
    fl_account *account;
    fl_memory_kind kind;
    pthread_mutex_t lock;
    fl_buffer *buffers; /* Taken or not. */
    int count;
    size_t buffer_bytes; /* The most that was ever asked for. */
};

fl_status fl_pool_create(fl_pool **out, fl_account *account, fl_memory_kind kind, fl_error *err)
{
    fl_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return fl_fail_memory(err);
    pool->account = account;
    pool->kind = kind;
    pthread_mutex_init(&pool->lock, NULL);
    *out = pool;
    return FL_OK;
}

void fl_pool_destroy(fl_pool *pool)
{
    if (!pool)
        return;
    while (pool->buffers) {
        fl_buffer *buffer = pool->buffers;
        pool->buffers = buffer->next;
        fl_block_release(&buffer->block);
        free(buffer);
    }
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static fl_status fit_buffer(fl_pool *pool, fl_buffer *buffer, fl_error *err)
{
    if (buffer->block.bytes >= pool->buffer_bytes)
        return FL_OK;
    fl_block_release(&buffer->block);
    buffer->fresh = true;
    return fl_block_reserve(&buffer->block, pool->account, pool->kind, pool->buffer_bytes, err);
}

/* Adds at the end: takers search from the front, so a few buffers stay warm and the rest untouched. */
static fl_status add_buffer(fl_pool *pool, fl_buffer **out, fl_error *err)
{
    fl_buffer **end = &pool->buffers;
    while (*end)
        end = &(*end)->next;
    *end = *out = calloc(1, sizeof **out);
    if (!*out)
        return fl_fail_memory(err);
    (*out)->pool = pool;
    pool->count++;
    return fit_buffer(pool, *out, err);
}

fl_status fl_pool_fill(fl_pool *pool, size_t bytes, int count, fl_error *err)
{
    fl_status status = FL_OK;
    pthread_mutex_lock(&pool->lock);
    if (bytes > pool->buffer_bytes)
        pool->buffer_bytes = bytes;
    for (fl_buffer *added; status == FL_OK && pool->count < count;)
        status = add_buffer(pool, &added, err);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

fl_status fl_pool_take(fl_pool *pool, size_t bytes, fl_buffer **out, fl_error *err)
{
    pthread_mutex_lock(&pool->lock);
    if (bytes > pool->buffer_bytes)
        pool->buffer_bytes = bytes;
    fl_buffer *buffer = pool->buffers;
    while (buffer && buffer->holders)
        buffer = buffer->next;
    const fl_status status = buffer ? fit_buffer(pool, buffer, err) : add_buffer(pool, &buffer, err);
    if (status == FL_OK) {
        buffer->holders = 1;
        *out = buffer;
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void fl_pool_share(fl_buffer *buffer)
{
    pthread_mutex_lock(&buffer->pool->lock);
    buffer->holders++;
    pthread_mutex_unlock(&buffer->pool->lock);
}

void fl_pool_give_back(fl_buffer *buffer)
{
    fl_pool *pool = buffer->pool;
    pthread_mutex_lock(&pool->lock);
    buffer->holders--;
    buffer->fresh = false;
    pthread_mutex_unlock(&pool->lock);
}

bool fl_pool_owns(fl_pool *pool, const void *address)
{
    bool owns = false;
    pthread_mutex_lock(&pool->lock);
    for (const fl_buffer *buffer = pool->buffers; buffer && !owns; buffer = buffer->next)
        owns = (uintptr_t)address - (uintptr_t)buffer->block.data < buffer->block.bytes;
    pthread_mutex_unlock(&pool->lock);
    return owns;
}
