#include "service/mqtt_backlog.h"

#include <string.h>

fl_status fl_mqtt_backlog_init(fl_mqtt_backlog *b, fl_bulletin *bulletin, fl_error *err)
{
    *b = (fl_mqtt_backlog){ bulletin, fl_bulletin_latest(bulletin), json_array(), .moved = json_object(),
                            .skin_seconds = json_object() };
    return b->events && b->moved && b->skin_seconds ? FL_OK : fl_fail_memory(err);
}

void fl_mqtt_backlog_free(fl_mqtt_backlog *b)
{
    json_decref(b->events);
    json_decref(b->moved);
    json_decref(b->skin_seconds);
}

static bool is_in_new_second(fl_mqtt_backlog *b, const char *pipeline, const char *time)
{
    const char *last = json_string_value(json_object_get(b->skin_seconds, pipeline));
    if (last && strncmp(last, time, strcspn(time, ".")) == 0)
        return false;
    json_object_set_new(b->skin_seconds, pipeline, json_string(time));
    return true;
}

static void add(fl_mqtt_backlog *b, json_t *event)
{
    const char *pipeline, *type, *time;
    if (json_unpack(event, "{ss ss ss}", "pipeline", &pipeline, "type", &type, "time", &time) != 0 ||
        (strcmp(type, "skin") == 0 && !is_in_new_second(b, pipeline, time)))
        return;
    if (strcmp(type, "motion_start") == 0)
        json_object_set_new(b->moved, pipeline, json_true());
    json_array_append(b->events, event);
    if (json_array_size(b->events) > FL_KEPT_EVENTS) {
        json_array_remove(b->events, 0);
        b->sent -= b->sent > 0;
        b->lost++;
    }
}

void fl_mqtt_backlog_collect(fl_mqtt_backlog *b)
{
    /* Not for as long as more come, which could be for ever. */
    for (const int64_t latest = fl_bulletin_latest(b->bulletin); b->seen < latest;) {
        const int64_t expected = b->seen + 1;
        json_t *event = fl_bulletin_read(b->bulletin, &b->seen, 0);
        b->lost += b->seen - expected;
        add(b, event);
        json_decref(event);
    }
}

void fl_mqtt_backlog_skip(fl_mqtt_backlog *b)
{
    b->seen = fl_bulletin_latest(b->bulletin);
    json_array_clear(b->events);
    b->sent = 0;
    b->lost = 0;
}

void fl_mqtt_backlog_confirm(fl_mqtt_backlog *b)
{
    for (; b->sent > 0; b->sent--)
        json_array_remove(b->events, 0);
}
