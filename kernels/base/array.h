/* Arrays that grow. Threads: their owner's. */
#pragma once

#include <stdlib.h>

/* Gives the array, moved if it had no room for one more item. NULL, with nothing changed, if memory ran out.
 */
static inline void *fl_with_room(void *items, int count, int *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    const int larger = 2 * *capacity + 64;
    void *moved = reallocarray(items, larger, item_bytes);
    if (moved)
        *capacity = larger;
    return moved;
}
