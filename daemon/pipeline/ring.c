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

static bool has_slot(const fl_ring *ring, fl_ring_stage stage)
{
    if (stage == FL_RING_DECODE)
        return ring->released[stage] - ring->released[FL_RING_COMPLETE] < ring->slots;
    return ring->released[stage] < ring->released[stage - 1];
}

static bool has_ended(const fl_ring *ring, fl_ring_stage stage)
{
    return ring->closed && ring->released[stage] == ring->released[FL_RING_DECODE];
}

bool fl_ring_acquire(fl_ring *ring, fl_ring_stage stage, int *slot)
{
    pthread_mutex_lock(&ring->lock);
    while (!has_ended(ring, stage) && !has_slot(ring, stage))
        pthread_cond_wait(&ring->ready[stage], &ring->lock);
    const bool acquired = !has_ended(ring, stage);
    *slot = (int)(ring->released[stage] % ring->slots);
    pthread_mutex_unlock(&ring->lock);
    return acquired;
}

void fl_ring_release(fl_ring *ring, fl_ring_stage stage)
{
    pthread_mutex_lock(&ring->lock);
    ring->released[stage]++;
    pthread_mutex_unlock(&ring->lock);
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
