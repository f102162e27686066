#include "media/packet.h"

#include <math.h>

#include "media/libav.h"

fl_packet *fl_packet_copy(const fl_packet *packet)
{
    return av_packet_clone(packet);
}

void fl_packet_free(fl_packet *packet)
{
    av_packet_free(&packet);
}

fl_packet_info fl_packet_describe(const fl_packet *packet)
{
    const double unit = av_q2d(packet->time_base);
    const bool is_video = packet->stream_index == FL_ENCODED_TRACK;
    return (fl_packet_info){ (double)packet->pts * unit,
                             (double)packet->duration * unit,
                             packet->size,
                             packet->data,
                             is_video,
                             is_video && packet->flags & AV_PKT_FLAG_KEY,
                             is_video && packet->opaque };
}

void fl_packet_confine(fl_packet *packet, double from, double to)
{
    static const double LONGEST_SOUND_SECONDS = 0.3;
    const fl_packet_info info = fl_packet_describe(packet);
    const double start = fmax(info.seconds, from), end = fmin(info.seconds + info.duration, to);
    if (info.duration < LONGEST_SOUND_SECONDS || end <= start)
        return;
    packet->pts = packet->dts = llround(start / av_q2d(packet->time_base));
    packet->duration = llround((end - start) / av_q2d(packet->time_base));
}

void fl_packet_shift(fl_packet *packet, double seconds)
{
    const int64_t ticks = llround(seconds / av_q2d(packet->time_base));
    packet->pts = av_sat_add64(packet->pts, ticks);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, ticks);
}
