#include "service/mqtt_peers.h"

#include <string.h>

#include "service/mqtt_retained.h"

static void forget(fl_mqtt_peer *peer)
{
    json_decref(peer->topics);
    *peer = (fl_mqtt_peer){ 0 };
}

void fl_mqtt_peers_forget(fl_mqtt_peers *peers)
{
    for (int i = 0; i < FL_MQTT_MEMBERS; i++)
        forget(&peers->members[i]);
}

static void doubt_contested(const fl_mqtt_peer *peer, json_t *held)
{
    for (void *item = json_object_iter(peer->topics); item; item = json_object_iter_next(peer->topics, item))
        if (json_object_get(held, json_object_iter_key(item)))
            fl_mqtt_retained_doubt(held, json_object_iter_key(item));
}

bool fl_mqtt_peers_hear(fl_mqtt_peers *peers, fl_mqtt_message message, json_t *held)
{
    const int of_status = fl_topic_member(peers->spec, FL_MQTT_STATUS, message.topic);
    const int member =
        of_status != FL_UNSET ? of_status : fl_topic_member(peers->spec, FL_MQTT_INDEX, message.topic);
    if (member == FL_UNSET || member == fl_own_member(peers->spec))
        return false;
    fl_mqtt_peer *peer = &peers->members[member];
    if (strcmp(message.text, FL_MQTT_ONLINE) != 0)
        doubt_contested(peer, held);
    if (of_status != FL_UNSET) {
        peer->has_status = *message.text;
        peer->is_online = strcmp(message.text, FL_MQTT_ONLINE) == 0;
    } else {
        json_decref(peer->topics);
        peer->topics = *message.text ? fl_read_index(peers->spec, message.text) : NULL;
        /* One that starts sends its list before its status, and must not pass for gone in between. */
        peer->is_online |= peer->topics && !message.is_retained;
    }
    return true;
}

bool fl_mqtt_peers_claim(const fl_mqtt_peers *peers, const char *topic)
{
    for (const fl_mqtt_peer *peer = peers->members; peer < peers->members + FL_MQTT_MEMBERS; peer++)
        if (peer->is_online && json_object_get(peer->topics, topic))
            return true;
    return false;
}

void fl_mqtt_peers_inherit(fl_mqtt_peers *peers, json_t *held)
{
    const fl_shard shard = peers->spec->shard;
    for (int member = 0; shard.index == 0 && member < FL_MQTT_MEMBERS; member++) {
        fl_mqtt_peer *peer = &peers->members[member];
        const bool exists = member == 0 ? shard.count == 0 : member <= shard.count;
        if (exists || peer->is_online || !(peer->has_status || peer->topics))
            continue;
        fl_mqtt_retained_adopt(held, peer->topics);
        fl_mqtt_retained_doubt(held, fl_member_topic(peers->spec, FL_MQTT_INDEX, member).text);
        fl_mqtt_retained_doubt(held, fl_member_topic(peers->spec, FL_MQTT_STATUS, member).text);
        forget(peer);
    }
}

void fl_mqtt_peers_hand_over(const fl_mqtt_peers *peers, json_t *held, const json_t *wanted)
{
    for (void *item = json_object_iter(held), *next; item; item = next) {
        next = json_object_iter_next(held, item);
        const char *topic = json_object_iter_key(item);
        if (!json_object_get(wanted, topic) && fl_mqtt_peers_claim(peers, topic))
            json_object_del(held, topic);
    }
}
