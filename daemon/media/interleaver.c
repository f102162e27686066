#include "media/interleaver.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "media/packet.h"

bool fl_interleaver_add(fl_interleaver *interleaver, AVPacket *packet, bool is_awaited)
{
    fl_interleaved *held =
        fl_with_room(interleaver->held, interleaver->count, &interleaver->capacity, sizeof(fl_interleaved));
    if (!held)
        return false;
    interleaver->held = held;
    const fl_packet_info info = fl_packet_describe(packet);
    /* Frames that are shown before one that was sent earlier must stay behind it. */
    if (info.is_video)
        interleaver->video_time = fmax(interleaver->video_time, info.seconds);
    const fl_interleaved added = { av_packet_alloc(), info.is_video ? interleaver->video_time : info.seconds,
                                   is_awaited };
    if (!added.packet)
        return false;
    av_packet_move_ref(added.packet, packet);
    int place = interleaver->count++;
    for (; place > 0 && interleaver->held[place - 1].time > added.time; place--)
        interleaver->held[place] = interleaver->held[place - 1];
    interleaver->held[place] = added;
    return true;
}

static bool holds_every_track(const fl_interleaver *interleaver)
{
    int tracks = 0;
    for (int i = 0; i < interleaver->count && tracks < interleaver->awaited_tracks; i++) {
        int first = 0;
        while (interleaver->held[first].packet->stream_index != interleaver->held[i].packet->stream_index)
            first++;
        tracks += first == i && interleaver->held[i].is_awaited;
    }
    return tracks == interleaver->awaited_tracks;
}

AVPacket *fl_interleaver_take(fl_interleaver *interleaver, bool no_more_come)
{
    if (interleaver->count == 0 ||
        !(no_more_come ||
          interleaver->held[interleaver->count - 1].time - interleaver->held[0].time >
              interleaver->patience ||
          holds_every_track(interleaver)))
        return NULL;
    AVPacket *first = interleaver->held[0].packet;
    memmove(interleaver->held, interleaver->held + 1, --interleaver->count * sizeof *interleaver->held);
    return first;
}

void fl_interleaver_free(fl_interleaver *interleaver)
{
    for (int i = 0; i < interleaver->count; i++)
        av_packet_free(&interleaver->held[i].packet);
    free(interleaver->held);
}
