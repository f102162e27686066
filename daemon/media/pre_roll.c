#include "media/pre_roll.h"

#include <stdlib.h>

#include "base/array.h"
#include "media/packet.h"

enum { MAX_BYTES = 64 << 20, MAX_PACKETS = 1 << 14 };

static int find_second_keyframe(const fl_pre_roll *roll)
{
    int index = 1;
    while (index < roll->count && !fl_packet_describe(roll->packets[index]).is_keyframe)
        index++;
    return index;
}

static void drop_oldest(fl_pre_roll *roll, int count)
{
    for (int i = 0; i < count; i++) {
        roll->bytes -= (size_t)roll->packets[i]->size;
        av_packet_free(&roll->packets[i]);
    }
    roll->count -= count;
    memmove(roll->packets, roll->packets + count, roll->count * sizeof(AVPacket *));
}

static void trim(fl_pre_roll *roll, double needed_from)
{
    while (roll->count > 0) {
        const int second = find_second_keyframe(roll);
        const bool is_needed =
            second == roll->count || fl_packet_describe(roll->packets[second]).seconds > needed_from;
        if (is_needed && roll->bytes <= MAX_BYTES && roll->count <= MAX_PACKETS)
            return;
        drop_oldest(roll, second);
    }
}

bool fl_pre_roll_add(fl_pre_roll *roll, const AVPacket *packet)
{
    const fl_packet_info info = fl_packet_describe(packet);
    if (roll->count == 0 && !info.is_keyframe)
        return true;
    AVPacket **packets = fl_with_room(roll->packets, roll->count, &roll->capacity, sizeof(AVPacket *));
    if (!packets)
        return false;
    roll->packets = packets;
    roll->packets[roll->count] = av_packet_clone(packet);
    if (!roll->packets[roll->count])
        return false;
    roll->count++;
    roll->bytes += (size_t)info.bytes;
    if (info.is_video)
        trim(roll, info.seconds - roll->seconds);
    return true;
}

void fl_pre_roll_free(fl_pre_roll *roll)
{
    if (roll->count > 0)
        drop_oldest(roll, roll->count);
    free(roll->packets);
}
