#include "pipeline/ring.h"

void fl_ring_init(fl_ring *ring, int slots)
{
    *ring = (fl_ring){ .slots = slots };
    pthread_mutex_init(&ring->lock, NULL);
    for (int stage = 0; stage < FL_RING_STAGES; stage++)
        pthread_cond_init(&ring->ready[stage], NULL);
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
