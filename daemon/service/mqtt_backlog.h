/* The events that the broker has not confirmed yet: the latest FL_KEPT_EVENTS. They are kept apart from the
 * bulletin, where a `skin` for each frame would push all others out within a minute of an outage. Private to
 * this folder. Threads: one at a time. */
#pragma once

#include "base/status.h"
#include "service/bulletin.h"

typedef struct {
    fl_bulletin *bulletin;
    int64_t seen;
    json_t *events;       /* The oldest first. */
    size_t sent;          /* So many of them are on their way. */
    int64_t lost;         /* The reader resets this and the next. */
    json_t *moved;        /* Its keys are the pipelines in which a motion has started. */
    json_t *skin_seconds; /* The time of each pipeline's last `skin`. */
} fl_mqtt_backlog;

/* It begins with the next event. On success or not, fl_mqtt_backlog_free follows. */
FL_MUST_USE fl_status fl_mqtt_backlog_init(fl_mqtt_backlog *backlog, fl_bulletin *bulletin, fl_error *err);
void fl_mqtt_backlog_free(fl_mqtt_backlog *backlog);

/* Adds what is new in the bulletin, but only one `skin` a second for each pipeline. */
void fl_mqtt_backlog_collect(fl_mqtt_backlog *backlog);
/* Forgets all events so far. */
void fl_mqtt_backlog_skip(fl_mqtt_backlog *backlog);
/* Forgets those that were sent. */
void fl_mqtt_backlog_confirm(fl_mqtt_backlog *backlog);
