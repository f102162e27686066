/* Demuxes an input, feeds its video to the decoder, and passes its sound and subtitles on. */
#include "media/source.h"

#include <libavutil/avstring.h>
#include <libavutil/fifo.h>
#include <libavutil/parseutils.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "media/damage.h"
#include "media/orientation.h"
#include "media/pixel_format.h"
#include "media/splitter.h"
#include "media/timeline.h"

/* Sound or a subtitle, which waits until the decoders have caught up with the place where it was read. */
typedef struct {
    AVPacket *packet;
    int64_t video_before;
} waiting_packet;

typedef struct {
    fl_source base;
    const fl_input_spec *spec;
    fl_container container;
    fl_splitter *decoder;
    AVFifo *waiting;
    int64_t video_sent;
    fl_track_clock *clocks; /* One for each track that was there at the start. */
    int track_count;
    int64_t origin, usual_duration, frames;
    fl_damage damage;
    fl_loop loop;
    fl_joins joins;
    bool awaits_keyframe, has_skipped;
    double last_frame_time;
    fl_error outage; /* Why a connection ended. */
} demuxed_source;

static bool is_passed_on(const AVStream *track)
{
    return track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO ||
           track->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE;
}

static fl_status start(fl_source *base, const fl_source_setup *setup, fl_error *err)
{
    demuxed_source *source = (demuxed_source *)base;
    const fl_decoder_request request = {
        .track = source->container.video,
        .spec = source->spec,
        .options = source->container.left_options,
        .setup = *setup,
        .info = &base->info,
        .is_feed = source->container.is_feed,
    };
    source->last_frame_time = fl_now();
    fl_deadline_renew(&source->container.deadline);
    source->waiting = av_fifo_alloc2(1, sizeof(waiting_packet), AV_FIFO_FLAG_AUTO_GROW);
    if (!source->waiting)
        return fl_fail_memory(err);
    av_fifo_auto_grow_limit(source->waiting, INT_MAX);
    return fl_splitter_open(&source->decoder, &request, err);
}

static bool is_stopped(const demuxed_source *source)
{
    return *source->container.deadline.stop;
}

static int read_packet(demuxed_source *source, AVPacket *packet)
{
    fl_container *container = &source->container;
    /* A feed that sends only sound or reports has stalled too. Others may be left waiting between reads. */
    if (!container->is_feed || source->base.info.is_stored)
        fl_deadline_renew(&container->deadline);
    const double started = fl_now();
    int code = fl_container_read(container, packet);
    if (container->is_feed)
        source->base.info.idle_seconds += fl_now() - started;
    if (code == AVERROR_EOF && source->spec->loop &&
        fl_loop_rewind(&source->loop, container->context, container->video))
        code = fl_container_read(container, packet);
    if (code >= 0 && packet->stream_index == container->video->index)
        fl_deadline_renew(&container->deadline);
    if (code >= 0 && source->spec->loop)
        fl_loop_place(&source->loop, packet, container->context, container->video, source->usual_duration);
    if (code >= 0 && !container->is_feed && packet->stream_index < source->track_count &&
        container->context->iformat->flags & AVFMT_TS_DISCONT)
        fl_joins_place(&source->joins, &source->clocks[packet->stream_index].latest_demuxed, packet,
                       container->context->streams[packet->stream_index], source->usual_duration);
    if (code < 0)
        fl_link_word_failure(&source->outage, code, &container->deadline, &source->spec->access);
    return code;
}

/* False at the end. */
static bool demux(demuxed_source *source, AVPacket *packet)
{
    fl_av_forget();
    const int code = read_packet(source, packet);
    if (!is_stopped(source))
        fl_damage_watch(&source->damage, &source->container, code, packet);
    return code >= 0;
}

/* At a loop's seam or a join the video decides, so sound that runs on past it would overlap what follows. */
static bool is_wanted_beside_video(const demuxed_source *source, const AVPacket *packet)
{
    if (packet->stream_index >= source->track_count ||
        !is_passed_on(source->container.context->streams[packet->stream_index]))
        return false;
    const fl_track_clock *clock = &source->clocks[packet->stream_index];
    return !(source->spec->loop || source->joins.has_jumped) || !clock->started ||
           packet->dts == AV_NOPTS_VALUE || av_sat_add64(packet->dts, clock->offset) > clock->last;
}

static void place_packet(demuxed_source *source, AVPacket *packet)
{
    const int64_t stamp = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    fl_track_clock *clock = &source->clocks[packet->stream_index];
    const fl_source_info *info = &source->base.info;
    packet->pts = packet->dts =
        source->container.is_feed && !info->is_stored
            ? fl_track_clock_follow(clock, &source->clocks[info->video_track], stamp, packet->duration)
            : fl_track_clock_place(clock, &source->origin, stamp, packet->duration);
    packet->time_base = clock->time_base;
}

static void place_frame(demuxed_source *source, fl_frame *frame)
{
    if (frame->duration <= 0)
        frame->duration = source->usual_duration;
    frame->pts = fl_track_clock_place(&source->clocks[source->base.info.video_track], &source->origin,
                                      frame->pts, frame->duration);
    source->frames++;
    source->last_frame_time = fl_now();
}

static fl_status end_input(demuxed_source *source, fl_error *err)
{
    fl_source_info *info = &source->base.info;
    const fl_decoder_faults faults = fl_splitter_count_faults(source->decoder);
    if (is_stopped(source))
        return FL_END;
    if (info->may_return)
        return fl_fail(err, FL_ERR_IO, "lost '%s': %s", source->spec->url, source->outage.text);
    fl_damage_compare_with_index(&source->damage, &source->container);
    const char *cause = fl_damage_cause(&source->damage, &faults);
    if (source->frames == 0 && !source->has_skipped)
        return fl_fail(err, FL_ERR_IO, "no picture in '%s' could be decoded (%s); check the file",
                       source->spec->url,
                       faults.count ? faults.first.text
                       : cause      ? cause
                                    : "it holds none");
    if (!cause)
        return FL_END;
    fl_error_set(&info->damage, "'%s' is damaged (%s): %lld frames were read", source->spec->url, cause,
                 (long long)source->frames);
    if (info->frame_count > source->frames && !source->has_skipped && !source->joins.has_jumped)
        fl_error_append(&info->damage, ", about %lld %s lost",
                        (long long)(info->frame_count - source->frames),
                        info->frame_count - source->frames == 1 ? "is" : "are");
    if (faults.count)
        fl_error_append(&info->damage, ", %ld had errors", faults.count);
    return FL_END;
}

static AVPacket *take_due_packet(demuxed_source *source)
{
    waiting_packet next;
    while (av_fifo_peek(source->waiting, &next, 1, 0) >= 0 &&
           next.video_before <= source->video_sent - fl_splitter_read_ahead(source->decoder)) {
        av_fifo_drain2(source->waiting, 1);
        if (is_wanted_beside_video(source, next.packet)) {
            place_packet(source, next.packet);
            return next.packet;
        }
        av_packet_free(&next.packet);
    }
    return NULL;
}

static fl_status demux_one_more(demuxed_source *source, fl_error *err)
{
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return fl_fail_memory(err);
    if (!demux(source, packet))
        av_packet_free(&packet);
    const bool is_video = packet && packet->stream_index == source->base.info.video_track && packet->size > 0;
    if (is_video && packet->flags & AV_PKT_FLAG_KEY)
        source->awaits_keyframe = false;
    if (!packet || (is_video && !source->awaits_keyframe)) {
        source->video_sent += is_video;
        return fl_splitter_send(source->decoder, packet, err);
    }
    if (av_fifo_write(source->waiting, &(waiting_packet){ packet, source->video_sent }, 1) >= 0)
        return FL_OK;
    av_packet_free(&packet);
    return fl_fail_memory(err);
}

static fl_status read_item(fl_source *base, fl_item *item, fl_error *err)
{
    demuxed_source *source = (demuxed_source *)base;
    *item = (fl_item){ 0 };
    for (;;) {
        item->packet = take_due_packet(source);
        if (item->packet)
            return FL_OK;
        if (is_stopped(source) && fl_splitter_read_ahead(source->decoder) > 0)
            return FL_END;
        const fl_status status = fl_splitter_receive(source->decoder, &item->frame, err);
        if (status != FL_OK)
            return status == FL_END ? end_input(source, err) : status;
        if (item->frame) {
            place_frame(source, item->frame);
            return FL_OK;
        }

        if (base->info.may_return &&
            fl_now() - source->last_frame_time > source->spec->access.timeout + FL_UNDECODABLE_SECONDS)
            return fl_fail(err, FL_ERR_IO,
                           "'%s' sends %s that cannot be decoded; check the camera's codec settings",
                           source->spec->url, base->info.codec);
        FL_TRY(demux_one_more(source, err));
    }
}

/* Only where an index leads to a keyframe; a search by timestamp may land past the one that is needed. */
static void skip_towards(fl_source *base, double seconds)
{
    demuxed_source *source = (demuxed_source *)base;
    AVFormatContext *context = source->container.context;
    const AVStream *video = source->container.video;
    if (source->spec->loop || source->container.pipe || video->start_time == AV_NOPTS_VALUE ||
        !av_match_name(context->iformat->name, "mp4,matroska"))
        return;
    if (source->origin == AV_NOPTS_VALUE)
        source->origin = av_rescale_q(video->start_time, video->time_base, AV_TIME_BASE_Q);
    /* A second early, for frames that are shown before the keyframe that they follow. */
    const int64_t target = source->origin + (int64_t)((seconds - 1) * AV_TIME_BASE);
    if (seconds > 1 && av_seek_frame(context, -1, target, AVSEEK_FLAG_BACKWARD) >= 0)
        source->has_skipped = true;
}

static void close_source(fl_source *base)
{
    demuxed_source *source = (demuxed_source *)base;
    fl_splitter_close(source->decoder);
    for (waiting_packet left; source->waiting && av_fifo_read(source->waiting, &left, 1) >= 0;)
        av_packet_free(&left.packet);
    av_fifo_freep2(&source->waiting);
    fl_container_close(&source->container);
    free(source->clocks);
    free(source);
}

static void describe_feed(demuxed_source *source)
{
    const AVFormatContext *context = source->container.context;
    const AVRational declared = source->container.video->avg_frame_rate;
    fl_source_info *info = &source->base.info;
    const bool has_length = fl_url_has_scheme(source->spec->url, "http,https") && context->duration > 0;
    info->is_stored = has_length || av_match_name(context->iformat->name, "hls,dash");
    info->may_return = !has_length;
    info->lacks_times = av_match_name(context->iformat->name, "mpjpeg,mjpeg,jpeg_pipe,h264,hevc");
    info->frame_rate = info->lacks_times ? (fl_ratio){ 0, 1 } : fl_av_plausible_rate(declared);
    info->frame_count = 0;
    source->awaits_keyframe = av_match_name(info->codec, "h264,hevc,mpeg4,mpeg2video");
}

static void describe(demuxed_source *source)
{
    AVFormatContext *context = source->container.context;
    AVStream *video = source->container.video;
    AVRational rate = av_guess_frame_rate(context, video, NULL);
    if (rate.num <= 0 || rate.den <= 0)
        rate = (AVRational){ 25, 1 };
    source->usual_duration = FFMAX(av_rescale_q(1, av_inv_q(rate), video->time_base), 1);

    fl_source_info *info = &source->base.info;
    info->format = (fl_format){ .width = fl_clamp(video->codecpar->width, 1, FL_MAX_SIDE),
                                .height = fl_clamp(video->codecpar->height, 1, FL_MAX_SIDE) };
    const enum AVPixelFormat pixels =
        video->codecpar->format < 0 ? AV_PIX_FMT_RGB24 : video->codecpar->format;
    if (!fl_format_describe(&info->format, pixels))
        fl_format_describe(&info->format, fl_nearest_unpackable(pixels, av_pix_fmt_desc_get(pixels)->flags &
                                                                            AV_PIX_FMT_FLAG_ALPHA));
    info->format.orientation = fl_orientation_of_track(video);
    info->time_base = (fl_ratio){ video->time_base.num, video->time_base.den };
    info->frame_rate = (fl_ratio){ rate.num, rate.den };
    info->is_still = source->container.is_still && !source->spec->loop;
    info->is_stored = !source->container.pipe;
    info->frame_count = info->is_still ? 1 : video->nb_frames;
    if (info->frame_count <= 0 && context->duration > 0)
        info->frame_count = av_rescale_q(context->duration, AV_TIME_BASE_Q, av_inv_q(rate));
    info->codec = avcodec_get_name(video->codecpar->codec_id);
    info->container = context;
    info->video_track = video->index;
    const AVDictionaryEntry *created = av_dict_get(context->metadata, "creation_time", NULL, 0);
    int64_t microseconds;
    if (created && av_parse_time(&microseconds, created->value, false) == 0)
        info->creation_time = (double)microseconds / AV_TIME_BASE;
    if (source->spec->loop)
        info->frame_count = 0;
    if (source->container.is_feed)
        describe_feed(source);
}

static fl_status start_clocks(demuxed_source *source, fl_error *err)
{
    const AVFormatContext *context = source->container.context;
    source->track_count = (int)context->nb_streams;
    source->clocks = calloc(context->nb_streams, sizeof *source->clocks);
    if (!source->clocks)
        return fl_fail_memory(err);
    source->joins = (fl_joins){ .video_end = -INFINITY, .sound_end = -INFINITY };
    source->origin = AV_NOPTS_VALUE; /* A video alone starts with its first frame. */
    for (int i = 0; i < source->track_count; i++) {
        AVStream *track = context->streams[i];
        source->clocks[i].time_base = track->time_base;
        source->clocks[i].latest_demuxed = NAN;
        source->clocks[i].may_jump =
            (source->container.is_feed || context->iformat->flags & AVFMT_TS_DISCONT) &&
            track->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE;
        if (is_passed_on(track))
            source->origin = context->start_time;
        else if (track != source->container.video)
            track->discard = AVDISCARD_ALL;
    }
    return FL_OK;
}

fl_status fl_demuxed_source_open(fl_source **out, const fl_source_request *request, fl_error *err)
{
    demuxed_source *source = calloc(1, sizeof *source);
    if (!source)
        return fl_fail_memory(err);
    source->base =
        (fl_source){ .start = start, .read = read_item, .close = close_source, .skip_towards = skip_towards };
    source->spec = request->spec;
    fl_status status = fl_container_open(&source->container, request, err);
    if (status == FL_OK)
        status = start_clocks(source, err);
    if (status != FL_OK) {
        close_source(&source->base);
        return status;
    }
    describe(source);
    *out = &source->base;
    return FL_OK;
}
