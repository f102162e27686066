#include "backend/arena.h"

#include <stdlib.h>

/* Cut from the front, and whole again once all its blocks are back. */
typedef struct fl_slab {
    fl_block block;
    size_t used;
    int blocks_out;
    struct fl_slab *next;
} slab;

void fl_arena_init(fl_arena *arena, fl_backend *backend)
{
    *arena = (fl_arena){ .account.backend = backend };
    pthread_mutex_init(&arena->lock, NULL);
}

void fl_arena_free(fl_arena *arena)
{
    while (arena->slabs) {
        slab *first = arena->slabs;
        arena->slabs = first->next;
        fl_block_release(&first->block);
        free(first);
    }
    pthread_mutex_destroy(&arena->lock);
}

static size_t room_in(const slab *s)
{
    return s->block.bytes - s->used;
}

static fl_status find_room(fl_arena *arena, fl_memory_kind kind, size_t bytes, slab **out, fl_error *err)
{
    *out = NULL;
    for (slab *s = arena->slabs; s; s = s->next)
        if (s->block.kind == kind && room_in(s) >= bytes && (!*out || room_in(s) < room_in(*out)))
            *out = s;
    if (*out)
        return FL_OK;
    fl_block block;
    FL_TRY(fl_block_reserve(&block, &arena->account, kind, bytes, err));
    *out = malloc(sizeof **out);
    if (!*out) {
        fl_block_release(&block);
        return fl_fail_memory(err);
    }
    **out = (slab){ block, .next = arena->slabs };
    arena->slabs = *out;
    return FL_OK;
}

void fl_arena_expect(fl_arena *arena, fl_memory_kind kind, size_t bytes)
{
    slab *unused;
    fl_error ignored;
    pthread_mutex_lock(&arena->lock);
    if (bytes)
        find_room(arena, kind, bytes, &unused, &ignored);
    pthread_mutex_unlock(&arena->lock);
}

fl_status fl_arena_cut(fl_arena *arena, fl_memory_kind kind, size_t bytes, void **out, fl_error *err)
{
    slab *found;
    bytes = fl_round_up(bytes, FL_BLOCK_ALIGNMENT);
    pthread_mutex_lock(&arena->lock);
    const fl_status status = find_room(arena, kind, bytes, &found, err);
    if (status == FL_OK) {
        *out = (uint8_t *)found->block.data + found->used;
        found->used += bytes;
        found->blocks_out++;
    }
    pthread_mutex_unlock(&arena->lock);
    return status;
}

void fl_arena_return(fl_arena *arena, const void *data)
{
    pthread_mutex_lock(&arena->lock);
    for (slab *s = arena->slabs; s; s = s->next)
        if ((uintptr_t)data - (uintptr_t)s->block.data < s->block.bytes && --s->blocks_out == 0)
            s->used = 0;
    pthread_mutex_unlock(&arena->lock);
}
