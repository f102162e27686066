#include "backend/driver.h"

#include <string.h>
#include <unistd.h>

#include "backend/arena.h"

/* Holds the buffers of several 8K pictures, yet leaves a small card or host most of its memory. */
static size_t cache_limit(const fl_backend *backend)
{
    const size_t most = (size_t)4 << 30, share = backend->info.memory_bytes / 8;
    return share < most ? share : most;
}

static fl_block remove_cached(fl_backend *backend, int index)
{
    const fl_block block = backend->cache[index];
    backend->cached_count--;
    backend->cached_bytes -= block.capacity;
    memmove(&backend->cache[index], &backend->cache[index + 1],
            (backend->cached_count - index) * sizeof block);
    return block;
}

/* The smallest block that fits: then a smaller job can always be served from what a larger one left. */
static fl_block take_cached(fl_backend *backend, fl_memory_kind kind, size_t bytes)
{
    int best = -1;
    pthread_mutex_lock(&backend->cache_lock);
    for (int i = 0; i < backend->cached_count; i++) {
        const fl_block *block = &backend->cache[i];
        if (block->kind == kind && block->capacity >= bytes &&
            (best < 0 || block->capacity < backend->cache[best].capacity))
            best = i;
    }
    const fl_block found = best < 0 ? (fl_block){ 0 } : remove_cached(backend, best);
    pthread_mutex_unlock(&backend->cache_lock);
    return found;
}

/* The caller holds the lock. */
static void trim_cache(fl_backend *backend, int most_blocks, size_t most_bytes)
{
    while (backend->cached_count > most_blocks || backend->cached_bytes > most_bytes) {
        const fl_block oldest = remove_cached(backend, 0);
        backend->driver->free(backend, oldest.kind, oldest.data);
        backend->held_bytes -= oldest.capacity;
    }
}

void fl_backend_empty_cache(fl_backend *backend)
{
    pthread_mutex_lock(&backend->cache_lock);
    trim_cache(backend, 0, 0);
    pthread_mutex_unlock(&backend->cache_lock);
}

static fl_status allocate(fl_backend *backend, fl_memory_kind kind, size_t bytes, void **out, fl_error *err)
{
    backend->allocations++;
    fl_status status = backend->driver->allocate(backend, kind, bytes, out, err);
    if (status == FL_ERR_MEMORY) {
        fl_backend_empty_cache(backend);
        status = backend->driver->allocate(backend, kind, bytes, out, err);
    }
    if (status == FL_OK)
        backend->held_bytes += bytes;
    return status;
}

fl_status fl_block_reserve(fl_block *block, fl_account *account, fl_memory_kind kind, size_t bytes,
                           fl_error *err)
{
    *block = (fl_block){ 0 };
    if (bytes == 0)
        return FL_OK;

    fl_block found = account->arena ? (fl_block){ 0 } : take_cached(account->backend, kind, bytes);
    if (account->arena) {
        FL_TRY(fl_arena_cut(account->arena, kind, bytes, &found.data, err));
    } else if (!found.data) {
        found.capacity = bytes;
        const fl_status status = allocate(account->backend, kind, bytes, &found.data, err);
        if (status != FL_OK) {
            fl_error_prefix(err, "cannot reserve %zu KiB of %s memory: ", (bytes + 1023) / 1024,
                            kind == FL_MEMORY_DEVICE ? "device" : "pinned");
            if (status == FL_ERR_MEMORY)
                fl_error_append(err, "; free some, or use smaller pictures, fewer filters or fewer slots");
            return status;
        }
    }
    *block = (fl_block){ found.data, bytes, found.capacity, kind, account };
    account->bytes[kind] += bytes;
    account->reservations++;
    return FL_OK;
}

void fl_block_release(fl_block *block)
{
    if (!block->data)
        return;
    fl_backend *backend = block->account->backend;
    block->account->bytes[block->kind] -= block->bytes;

    if (block->account->arena) {
        fl_arena_return(block->account->arena, block->data);
    } else {
        pthread_mutex_lock(&backend->cache_lock);
        backend->cache[backend->cached_count++] = *block;
        backend->cached_bytes += block->capacity;
        trim_cache(backend, FL_CACHED_BLOCKS - 1, cache_limit(backend));
        pthread_mutex_unlock(&backend->cache_lock);
    }
    *block = (fl_block){ 0 };
}

size_t fl_backend_budget(const fl_backend *backend)
{
    const size_t most = (size_t)8 << 30,
                 host = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t device = fl_backend_describe(backend)->memory_bytes,
                 share = (device < host ? device : host) / 4;
    return share < most ? share : most;
}

long fl_backend_allocations(const fl_backend *backend)
{
    return backend->allocations;
}
