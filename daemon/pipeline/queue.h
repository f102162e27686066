/* A bounded queue of pointers. Deadlines go by fl_now, and may be INFINITY.
 * Ownership: an item passes from its pusher to the popper. Threads: any push; one pops, until the end. */
#pragma once

#include <pthread.h>

#include "base/status.h"

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_item, has_room;
    void **items;
    int capacity, first, count;
    bool closed;
} fl_queue;

FL_MUST_USE fl_status fl_queue_init(fl_queue *queue, int capacity, fl_error *err);
/* This and fl_queue_close take a zeroed queue too. */
void fl_queue_destroy(fl_queue *queue);

/* False, and the item is still the caller's, if there was no room by the deadline. */
FL_MUST_USE bool fl_queue_push(fl_queue *queue, void *item, double deadline);
/* NULL at the deadline, or once the queue has ended. A pusher may use it to make room. */
void *fl_queue_pop(fl_queue *queue, double deadline);
/* After the last push. */
void fl_queue_close(fl_queue *queue);
/* Closed and empty. */
bool fl_queue_has_ended(fl_queue *queue);
