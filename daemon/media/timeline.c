#include "media/timeline.h"

#include <math.h>

/* Smaller steps are jitter, or a real pause, and must not move one track against the others. */
static const double JUMP_BACK_SECONDS = 0.5, JUMP_FORWARD_SECONDS = 10;
static const double MOST_APART_SECONDS = 1.5, OVERLAP_SECONDS = 0.15;

int64_t fl_track_clock_place(fl_track_clock *clock, int64_t *origin, int64_t stamp, int64_t duration)
{
    int64_t placed = clock->expected;
    if (stamp != AV_NOPTS_VALUE) {
        if (*origin == AV_NOPTS_VALUE)
            *origin = av_rescale_q(stamp, clock->time_base, AV_TIME_BASE_Q);
        if (!clock->started)
            clock->offset = -av_rescale_q(*origin, AV_TIME_BASE_Q, clock->time_base);
        placed = av_sat_add64(stamp, clock->offset);
        const double jump = ((double)placed - (double)clock->expected) * av_q2d(clock->time_base);
        const bool went_back = placed <= clock->last && jump < -JUMP_BACK_SECONDS;
        if (clock->started && (went_back || (clock->may_jump && jump > JUMP_FORWARD_SECONDS))) {
            clock->offset = av_sat_sub64(clock->expected, stamp);
            placed = clock->expected;
        }
    }
    if (clock->started && placed <= clock->last)
        placed = av_sat_add64(clock->last, 1);
    clock->started = true;
    clock->last = placed;
    clock->expected = av_sat_add64(placed, duration);
    return placed;
}

int64_t fl_track_clock_follow(fl_track_clock *clock, const fl_track_clock *video, int64_t stamp,
                              int64_t duration)
{
    int64_t placed = clock->expected;
    if (stamp != AV_NOPTS_VALUE) {
        const int64_t now = av_rescale_q(video->last, video->time_base, clock->time_base);
        const double most = MOST_APART_SECONDS / av_q2d(clock->time_base);
        placed = av_sat_add64(stamp, av_rescale_q(video->offset, video->time_base, clock->time_base));
        if (fabs((double)placed - (double)now) <= most)
            clock->offset = 0;
        else if (fabs((double)placed + (double)clock->offset - (double)now) > most)
            clock->offset = av_sat_sub64(now, placed);
        placed = av_sat_add64(placed, clock->offset);
    }
    clock->expected = av_sat_add64(placed, duration);
    return placed;
}

static void shift(AVPacket *packet, int64_t ticks)
{
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, ticks);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, ticks);
}

static bool follows(double time, double latest)
{
    return isnan(latest) || (time - latest >= -JUMP_BACK_SECONDS && time - latest <= JUMP_FORWARD_SECONDS);
}

void fl_joins_place(fl_joins *joins, double *latest, AVPacket *packet, const AVStream *track,
                    int64_t usual_duration)
{
    const double unit = av_q2d(track->time_base);
    const bool is_video = track->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    double offset = joins->offset;
    if (packet->dts != AV_NOPTS_VALUE && track->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE) {
        const double decoded = (double)packet->dts * unit,
                     shown = packet->pts != AV_NOPTS_VALUE ? (double)packet->pts * unit : decoded;
        if (!follows(decoded + offset, *latest) && joins->has_jumped &&
            fabs(decoded + joins->earlier_offset - *latest) < JUMP_BACK_SECONDS) {
            offset = joins->earlier_offset; /* A straggler from before the join. */
        } else if (!follows(decoded + offset, *latest)) {
            /* Sound that is just a little longer loses its overlap, and the picture runs on evenly. */
            const bool goes_by_video = is_video && joins->sound_end - joins->video_end < OVERLAP_SECONDS;
            joins->earlier_offset = offset;
            offset = joins->offset =
                (goes_by_video ? joins->video_end : fmax(joins->video_end, joins->sound_end)) - shown;
            joins->has_jumped = true;
        }
        double *end = is_video ? &joins->video_end : &joins->sound_end;
        const double own_end =
            shown + offset +
            (double)(packet->duration > 0 || !is_video ? packet->duration : usual_duration) * unit;
        *end = fmax(*end, own_end);
        *latest = decoded + offset;
    }
    shift(packet, llround(offset / unit));
}

bool fl_loop_rewind(fl_loop *loop, AVFormatContext *context, const AVStream *video)
{
    if (!loop->has_video)
        return false;
    *loop = (fl_loop){ .first = loop->first, .offset = loop->offset + loop->end - loop->first };
    /* Streams without an index are wound back by position, since a search by time may miss the keyframe. */
    const bool by_position = context->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS) &&
                             !(context->iformat->flags & AVFMT_NO_BYTE_SEEK);
    return (by_position ? av_seek_frame(context, -1, 0, AVSEEK_FLAG_BYTE)
                        : av_seek_frame(context, video->index, loop->first, AVSEEK_FLAG_BACKWARD)) >= 0;
}

void fl_loop_place(fl_loop *loop, AVPacket *packet, const AVFormatContext *context, const AVStream *video,
                   int64_t usual_duration)
{
    if (packet->stream_index == video->index && !(packet->flags & AV_PKT_FLAG_DISCARD)) {
        const int64_t known = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
        const int64_t stamp = known != AV_NOPTS_VALUE ? known : loop->end;
        const int64_t end = av_sat_add64(stamp, packet->duration > 0 ? packet->duration : usual_duration);
        loop->first = loop->has_video ? FFMIN(loop->first, stamp) : stamp;
        loop->end = loop->has_video ? FFMAX(loop->end, end) : end;
        loop->has_video = true;
    }
    shift(packet,
          av_rescale_q(loop->offset, video->time_base, context->streams[packet->stream_index]->time_base));
}
