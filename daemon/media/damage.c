#include "media/damage.h"

/* The parser marks the last frame but one before the break. */
enum { PACKETS_BEFORE_JOIN = 2 };

static const fl_phrase INCOMPLETE = { "a packet is incomplete" };

static void note(fl_damage *damage, fl_phrase problem)
{
    if (!damage->problem.text[0])
        damage->problem = problem;
}

/* Files that were joined break their packets' count too, but go on with a keyframe. */
static void watch_ts(fl_damage *damage, const fl_container *container, const AVPacket *packet)
{
    if (packet->stream_index != container->video->index)
        return;
    if (damage->suspect_age == PACKETS_BEFORE_JOIN && !(packet->flags & AV_PKT_FLAG_KEY))
        note(damage, INCOMPLETE);
    if (damage->suspect_age > 0)
        damage->suspect_age = (damage->suspect_age + 1) % (PACKETS_BEFORE_JOIN + 1);
    if (packet->flags & AV_PKT_FLAG_CORRUPT && damage->suspect_age == 0)
        damage->suspect_age = 1;
}

static bool ends_within_packet(AVFormatContext *context)
{
    int64_t packet_bytes;
    return av_opt_get_int(context, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &packet_bytes) >= 0 &&
           packet_bytes > 0 && avio_size(context->pb) > 0 && avio_size(context->pb) % packet_bytes != 0;
}

void fl_damage_watch(fl_damage *damage, const fl_container *container, int code, const AVPacket *packet)
{
    const bool is_ts = strcmp(container->context->iformat->name, "mpegts") == 0;
    const bool is_matroska = strstr(container->context->iformat->name, "matroska") != NULL;
    if (code >= 0 && packet->stream_index == container->video->index)
        damage->video_packets++;
    if (code >= 0 && is_ts)
        watch_ts(damage, container, packet);
    else if (code >= 0 ? packet->flags & AV_PKT_FLAG_CORRUPT : damage->suspect_age > 0)
        note(damage, INCOMPLETE);
    /* A demuxer often only logs that a file is cut short, or that it has skipped something, and goes on. */
    if (container->deadline.has_timed_out)
        note(damage, (fl_phrase){ "it timed out" });
    else if ((code < 0 && code != AVERROR_EOF) || (fl_av_complaint(true) && (code < 0 || is_matroska)))
        note(damage, fl_av_reason(code));
    else if (code < 0 && is_ts && ends_within_packet(container->context))
        note(damage, (fl_phrase){ "it ends within a packet" });
}

/* NVDEC does not mind a missing frame, and AVI's demuxer looks for the next one without a word. */
void fl_damage_compare_with_index(fl_damage *damage, const fl_container *container)
{
    if (strcmp(container->context->iformat->name, "avi") == 0 &&
        damage->video_packets < avformat_index_get_entries_count(container->video))
        note(damage, (fl_phrase){ "frames that its index lists are missing" });
}

const char *fl_damage_cause(const fl_damage *damage, const fl_decoder_faults *faults)
{
    return damage->problem.text[0] ? damage->problem.text : faults->count ? faults->first.text : NULL;
}
