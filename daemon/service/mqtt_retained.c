#include "service/mqtt_retained.h"

void fl_mqtt_retained_clear(json_t *held, const json_t *wanted, fl_mqtt_link *link)
{
    for (void *item = json_object_iter(held); item; item = json_object_iter_next(held, item)) {
        const char *topic = json_object_iter_key(item);
        if (!json_object_get(wanted, topic)) {
            fl_mqtt_link_publish(link, (fl_mqtt_message){ topic, "", .is_retained = true });
            /* It stays listed until that is confirmed, since the connection may be lost first. */
            json_object_iter_set_new(held, item, json_false());
        }
    }
}

void fl_mqtt_retained_publish(json_t *held, json_t *wanted, fl_mqtt_link *link)
{
    for (void *item = json_object_iter(wanted); item; item = json_object_iter_next(wanted, item)) {
        const char *topic = json_object_iter_key(item);
        json_t *text = json_object_iter_value(item);
        if (!json_equal(text, json_object_get(held, topic))) {
            fl_mqtt_link_publish(link,
                                 (fl_mqtt_message){ topic, json_string_value(text), .is_retained = true });
            json_object_set(held, topic, text);
        }
    }
}

void fl_mqtt_retained_confirm(json_t *held)
{
    for (void *item = json_object_iter(held), *next; item; item = next) {
        next = json_object_iter_next(held, item);
        if (json_is_false(json_object_iter_value(item)))
            json_object_del(held, json_object_iter_key(item));
    }
}

void fl_mqtt_retained_doubt(json_t *held, const char *topic)
{
    json_object_set_new(held, topic, json_null());
}

void fl_mqtt_retained_adopt(json_t *held, json_t *topics)
{
    for (void *item = json_object_iter(topics); item; item = json_object_iter_next(topics, item))
        if (!json_object_get(held, json_object_iter_key(item)))
            fl_mqtt_retained_doubt(held, json_object_iter_key(item));
}

void fl_mqtt_retained_doubt_all(json_t *held)
{
    for (void *item = json_object_iter(held); item; item = json_object_iter_next(held, item))
        json_object_iter_set_new(held, item, json_null());
}
