/* Blocks of device or pinned host memory. Released blocks wait in a capped cache for the next taker, because
 * allocating is slow, and freeing on a GPU stalls every other pipeline. Contents start undefined.
 * Ownership: whoever reserves a block releases it. Threads: any. */
#pragma once

#include <stdatomic.h>

#include "backend/backend.h"

typedef enum { FL_MEMORY_DEVICE, FL_MEMORY_PINNED, FL_MEMORY_KINDS } fl_memory_kind;

enum { FL_BLOCK_ALIGNMENT = 256 };

typedef struct fl_arena fl_arena;

/* One user's way to a back end's memory, and what that user has taken. Outlives its blocks. */
typedef struct {
    fl_backend *backend;
    fl_arena *arena; /* Where its blocks come from; NULL for the cache. */
    atomic_size_t bytes[FL_MEMORY_KINDS];
    atomic_long reservations;
} fl_account;

typedef struct {
    void *data; /* Aligned as above. NULL in an empty block. */
    size_t bytes;
    size_t capacity; /* A block from the cache may be larger than was asked. */
    fl_memory_kind kind;
    fl_account *account;
} fl_block;

/* Zero bytes give an empty block. */
FL_MUST_USE fl_status fl_block_reserve(fl_block *block, fl_account *account, fl_memory_kind kind,
                                       size_t bytes, fl_error *err);
/* Leaves the block empty, and takes an empty one too. */
void fl_block_release(fl_block *block);

/* What one job may take so as to go faster: a quarter of the host's or the device's memory, and at most 8
 * GiB. */
size_t fl_backend_budget(const fl_backend *backend);

/* How often the back end has had to ask the system or the driver for memory. */
long fl_backend_allocations(const fl_backend *backend);
