#include "pipeline/ring.h"

#include "base/thread.h"

void fl_ring_init(fl_ring *ring, int slots)
{
    *ring = (fl_ring){ .slots = slots };
    pthread_mutex_init(&ring->lock, NULL);
    for (int stage = 0; stage < FL_RING_STAGES; stage++)
        fl_condition_init(&ring->ready[stage]);
}

void fl_ring_destroy(fl_ring *ring)
{
    for (int stage = 0; stage < FL_RING_STAGES; stage++)
        pthread_cond_destroy(&ring->ready[stage]);
    pthread_mutex_destroy(&ring->lock);
}

static bool may_go_on(const fl_ring *ring, fl_ring_stage stage)
{
    const int64_t ahead = ring->released[stage] - ring->released[FL_RING_COMPLETE];
    if (stage == FL_RING_DECODE)
        return ahead <= ring->slots;
    return ahead < ring->slots && ring->released[stage] < ring->released[stage - 1];
}

static bool has_ended(const fl_ring *ring, fl_ring_stage stage)
{
    return ring->closed && ring->released[stage] == ring->released[FL_RING_DECODE];
}

bool fl_ring_acquire(fl_ring *ring, fl_ring_stage stage, int64_t *number)
{
    pthread_mutex_lock(&ring->lock);
    while (!has_ended(ring, stage) && !may_go_on(ring, stage))
        pthread_cond_wait(&ring->ready[stage], &ring->lock);
    const bool acquired = !has_ended(ring, stage);
    *number = ring->released[stage];
    pthread_mutex_unlock(&ring->lock);
    return acquired;
}

bool fl_ring_wait_for_room(fl_ring *ring, double deadline)
{
    pthread_mutex_lock(&ring->lock);
    while (!may_go_on(ring, FL_RING_DECODE) &&
           fl_condition_wait(&ring->ready[FL_RING_DECODE], &ring->lock, deadline)) {
    }
    const bool has_room = may_go_on(ring, FL_RING_DECODE);
    pthread_mutex_unlock(&ring->lock);
    return has_room;
}

void fl_ring_wait_for_earlier_frames(fl_ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    while (ring->released[FL_RING_COMPLETE] < ring->released[FL_RING_FILTER])
        pthread_cond_wait(&ring->ready[FL_RING_FILTER], &ring->lock);
    pthread_mutex_unlock(&ring->lock);
}

void fl_ring_release(fl_ring *ring, fl_ring_stage stage)
{
    pthread_mutex_lock(&ring->lock);
    ring->released[stage]++;
    const bool filter_may = may_go_on(ring, FL_RING_FILTER);
    pthread_mutex_unlock(&ring->lock);
    if (stage != FL_RING_FILTER && filter_may)
        pthread_cond_signal(&ring->ready[FL_RING_FILTER]);
    if (stage != FL_RING_DECODE)
        pthread_cond_signal(&ring->ready[(stage + 1) % FL_RING_STAGES]);
}

void fl_ring_close(fl_ring *ring)
{
    pthread_mutex_lock(&ring->lock);
    ring->closed = true;
    pthread_mutex_unlock(&ring->lock);
    for (int stage = 0; stage < FL_RING_STAGES; stage++)
        pthread_cond_signal(&ring->ready[stage]);
}
