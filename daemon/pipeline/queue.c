#include "pipeline/queue.h"

#include <stdlib.h>

#include "base/thread.h"

fl_status fl_queue_init(fl_queue *queue, int capacity, fl_error *err)
{
    *queue = (fl_queue){ .items = calloc(capacity, sizeof(void *)), .capacity = capacity };
    if (!queue->items)
        return fl_fail_memory(err);
    pthread_mutex_init(&queue->lock, NULL);
    fl_condition_init(&queue->has_item);
    fl_condition_init(&queue->has_room);
    return FL_OK;
}

void fl_queue_destroy(fl_queue *queue)
{
    if (!queue->items)
        return;
    pthread_cond_destroy(&queue->has_item);
    pthread_cond_destroy(&queue->has_room);
    pthread_mutex_destroy(&queue->lock);
    free(queue->items);
}

bool fl_queue_push(fl_queue *queue, void *item, double deadline)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->count == queue->capacity && fl_condition_wait(&queue->has_room, &queue->lock, deadline)) {
    }
    const bool has_room = queue->count < queue->capacity;
    if (has_room) {
        queue->items[(queue->first + queue->count++) % queue->capacity] = item;
        pthread_cond_signal(&queue->has_item);
    }
    pthread_mutex_unlock(&queue->lock);
    return has_room;
}

void *fl_queue_pop(fl_queue *queue, double deadline)
{
    void *item = NULL;
    pthread_mutex_lock(&queue->lock);
    while (queue->count == 0 && !queue->closed &&
           fl_condition_wait(&queue->has_item, &queue->lock, deadline)) {
    }
    if (queue->count > 0) {
        item = queue->items[queue->first];
        queue->first = (queue->first + 1) % queue->capacity;
        queue->count--;
        pthread_cond_signal(&queue->has_room);
    }
    pthread_mutex_unlock(&queue->lock);
    return item;
}

void fl_queue_close(fl_queue *queue)
{
    if (!queue->items)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_signal(&queue->has_item);
    pthread_mutex_unlock(&queue->lock);
}

bool fl_queue_has_ended(fl_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const bool has_ended = queue->closed && queue->count == 0;
    pthread_mutex_unlock(&queue->lock);
    return has_ended;
}
