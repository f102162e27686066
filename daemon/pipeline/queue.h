/* A bounded queue of pointers, whose pushers wait while it is full.
 * Ownership: an item passes from its pusher to the popper. Threads: any push; one pops, until the end. */
#pragma once

#include <pthread.h>

#include "base/macros.h"

enum { FL_MAX_QUEUE = 64 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_item, has_room;
    void *items[FL_MAX_QUEUE];
    int capacity, first, count;
    bool closed;
} fl_queue;

void fl_queue_init(fl_queue *queue, int capacity);
void fl_queue_destroy(fl_queue *queue);

void fl_queue_push(fl_queue *queue, void *item);
/* NULL once the queue is closed and empty. */
void *fl_queue_pop(fl_queue *queue);
/* After the last push. */
void fl_queue_close(fl_queue *queue);
