/* Memory that one job after another uses, and that only grows. Blocks are cut from slabs, so a smaller job
 * fits into what a larger one left, however differently it divides its memory. An account uses one by naming
 * it. Ownership: the arena owns its slabs; all blocks are back before it is freed. Threads: any. */
#pragma once

#include <pthread.h>

#include "backend/memory.h"

struct fl_arena {
    fl_account account; /* Of the slabs. */
    pthread_mutex_t lock;
    struct fl_slab *slabs;
};

void fl_arena_init(fl_arena *arena, fl_backend *backend);
void fl_arena_free(fl_arena *arena);

/* Sees to it that a slab has that much room. A failure shows when the memory is really wanted. */
void fl_arena_expect(fl_arena *arena, fl_memory_kind kind, size_t bytes);

/* For memory.c. */
FL_MUST_USE fl_status fl_arena_cut(fl_arena *arena, fl_memory_kind kind, size_t bytes, void **out,
                                   fl_error *err);
void fl_arena_return(fl_arena *arena, const void *data);
