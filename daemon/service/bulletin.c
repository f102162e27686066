#include "service/bulletin.h"

#include <stdlib.h>

#include "base/thread.h"
#include "pipeline/json.h"

struct fl_bulletin {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    /* As text: a value's many small blocks, kept for long, would fragment the heap. */
    char *events[FL_KEPT_EVENTS];
    int64_t latest;
};

fl_bulletin *fl_bulletin_create(void)
{
    fl_bulletin *bulletin = calloc(1, sizeof *bulletin);
    if (bulletin) {
        pthread_mutex_init(&bulletin->lock, NULL);
        fl_condition_init(&bulletin->posted);
    }
    return bulletin;
}

void fl_bulletin_destroy(fl_bulletin *bulletin)
{
    if (!bulletin)
        return;
    for (int i = 0; i < FL_KEPT_EVENTS; i++)
        free(bulletin->events[i]);
    pthread_cond_destroy(&bulletin->posted);
    pthread_mutex_destroy(&bulletin->lock);
    free(bulletin);
}

void fl_bulletin_post(fl_bulletin *bulletin, const json_t *event)
{
    char *copy = fl_json_dump(event, JSON_COMPACT);
    if (!copy)
        return;
    pthread_mutex_lock(&bulletin->lock);
    char **place = &bulletin->events[++bulletin->latest % FL_KEPT_EVENTS], *oldest = *place;
    *place = copy;
    pthread_cond_broadcast(&bulletin->posted);
    pthread_mutex_unlock(&bulletin->lock);
    free(oldest);
}

int64_t fl_bulletin_latest(fl_bulletin *bulletin)
{
    pthread_mutex_lock(&bulletin->lock);
    const int64_t latest = bulletin->latest;
    pthread_mutex_unlock(&bulletin->lock);
    return latest;
}

json_t *fl_bulletin_read(fl_bulletin *bulletin, int64_t *seen, double deadline)
{
    json_t *event = NULL;
    pthread_mutex_lock(&bulletin->lock);
    while (bulletin->latest <= *seen && fl_condition_wait(&bulletin->posted, &bulletin->lock, deadline)) {
    }
    if (bulletin->latest - *seen > FL_KEPT_EVENTS)
        *seen = bulletin->latest - FL_KEPT_EVENTS;
    if (bulletin->latest > *seen)
        event = json_loads(bulletin->events[++*seen % FL_KEPT_EVENTS], 0, NULL);
    pthread_mutex_unlock(&bulletin->lock);
    return event;
}
