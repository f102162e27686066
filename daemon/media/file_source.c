/* Demuxes an input, feeds its video to the decoder, and passes its sound and subtitles on. */
#include "media/source.h"

#include <stdlib.h>

#include "media/container.h"
#include "media/decoder.h"
#include "media/pixel_format.h"
#include "media/timeline.h"

typedef struct {
    fl_source base;
    const fl_input_spec *spec;
    fl_container container;
    fl_decoder *decoder;
    fl_track_clock *clocks; /* One for each track that was there at the start. */
    int track_count;
    int64_t origin, usual_duration, frames;
    fl_phrase read_problem;
} file_source;

static bool is_passed_on(const AVStream *track)
{
    return track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO ||
           track->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE;
}

static fl_status start(fl_source *base, const fl_source_setup *setup, fl_error *err)
{
    file_source *source = (file_source *)base;
    const fl_decoder_request request = {
        .track = source->container.video,
        .spec = source->spec,
        .options = source->container.left_options,
        .setup = *setup,
        .info = &base->info,
    };
    return fl_decoder_open(&source->decoder, &request, err);
}

/* NULL at the end. A demuxer often only logs that a file is cut short, and then reports a plain end. */
static AVPacket *demux(file_source *source)
{
    AVPacket *packet = av_packet_alloc();
    fl_av_forget();
    int code = !packet ? AVERROR(ENOMEM) : AVERROR_EOF;
    if (packet && !*source->container.stop)
        code = av_read_frame(source->container.context, packet);
    const bool damaged =
        code >= 0 ? packet->flags & AV_PKT_FLAG_CORRUPT : code != AVERROR_EOF || fl_av_complaint(true);
    if (damaged && !*source->container.stop && !source->read_problem.text[0])
        source->read_problem = code >= 0 ? (fl_phrase){ "a packet is incomplete" } : fl_av_reason(code);
    if (code < 0)
        av_packet_free(&packet);
    return packet;
}

static void place_packet(file_source *source, AVPacket *packet)
{
    const int64_t stamp = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    fl_track_clock *clock = &source->clocks[packet->stream_index];
    packet->pts = packet->dts = fl_track_clock_place(clock, &source->origin, stamp, packet->duration);
    packet->time_base = clock->time_base;
}

static void place_frame(file_source *source, fl_frame *frame)
{
    if (frame->duration <= 0)
        frame->duration = source->usual_duration;
    frame->pts = fl_track_clock_place(&source->clocks[source->base.info.video_track], &source->origin,
                                      frame->pts, frame->duration);
    source->frames++;
}

static fl_status end_input(file_source *source, fl_error *err)
{
    fl_source_info *info = &source->base.info;
    const fl_decoder_faults faults = fl_decoder_count_faults(source->decoder);
    if (*source->container.stop)
        return FL_END;
    if (source->frames == 0)
        return fl_fail(err, FL_ERR_IO, "no picture in '%s' could be decoded (%s); check the file",
                       source->spec->url,
                       faults.count                   ? faults.first.text
                       : source->read_problem.text[0] ? source->read_problem.text
                                                      : "it holds none");
    if (!faults.count && !source->read_problem.text[0])
        return FL_END;

    fl_error_set(&info->damage, "'%s' is damaged (%s): %lld frames were read", source->spec->url,
                 source->read_problem.text[0] ? source->read_problem.text : faults.first.text,
                 (long long)source->frames);
    if (info->frame_count > source->frames)
        fl_error_append(&info->damage, ", about %lld are lost",
                        (long long)(info->frame_count - source->frames));
    if (faults.count)
        fl_error_append(&info->damage, ", %ld had errors", faults.count);
    return FL_END;
}

static fl_status read_item(fl_source *base, fl_item *item, fl_error *err)
{
    file_source *source = (file_source *)base;
    *item = (fl_item){ 0 };
    for (;;) {
        const fl_status status = fl_decoder_receive(source->decoder, &item->frame, err);
        if (status != FL_OK)
            return status == FL_END ? end_input(source, err) : status;
        if (item->frame) {
            place_frame(source, item->frame);
            return FL_OK;
        }

        AVPacket *packet = demux(source);
        if (!packet || (packet->stream_index == base->info.video_track && packet->size > 0)) {
            fl_decoder_send(source->decoder, packet);
        } else if (packet->stream_index < source->track_count &&
                   is_passed_on(source->container.context->streams[packet->stream_index])) {
            place_packet(source, packet);
            item->packet = packet;
            return FL_OK;
        } else {
            av_packet_free(&packet);
        }
    }
}

static void close_source(fl_source *base)
{
    file_source *source = (file_source *)base;
    fl_decoder_close(source->decoder);
    fl_container_close(&source->container);
    free(source->clocks);
    free(source);
}

static void describe(file_source *source)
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
    info->time_base = (fl_ratio){ video->time_base.num, video->time_base.den };
    info->frame_rate = (fl_ratio){ rate.num, rate.den };
    info->is_still = source->container.is_still;
    info->frame_count = info->is_still ? 1 : video->nb_frames;
    if (info->frame_count <= 0 && context->duration > 0)
        info->frame_count = av_rescale_q(context->duration, AV_TIME_BASE_Q, av_inv_q(rate));
    info->codec = avcodec_get_name(video->codecpar->codec_id);
    info->container = context;
    info->video_track = video->index;
}

static fl_status start_clocks(file_source *source, fl_error *err)
{
    const AVFormatContext *context = source->container.context;
    source->track_count = (int)context->nb_streams;
    source->clocks = calloc(context->nb_streams, sizeof *source->clocks);
    if (!source->clocks)
        return fl_fail_memory(err);
    source->origin = AV_NOPTS_VALUE; /* A video alone starts with its first frame. */
    for (int i = 0; i < source->track_count; i++) {
        AVStream *track = context->streams[i];
        source->clocks[i].time_base = track->time_base;
        source->clocks[i].may_jump = context->iformat->flags & AVFMT_TS_DISCONT &&
                                     track->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE;
        if (is_passed_on(track))
            source->origin = context->start_time;
        else if (track != source->container.video)
            track->discard = AVDISCARD_ALL;
    }
    return FL_OK;
}

fl_status fl_file_source_open(fl_source **out, const fl_input_spec *spec, const atomic_int *stop,
                              fl_error *err)
{
    file_source *source = calloc(1, sizeof *source);
    if (!source)
        return fl_fail_memory(err);
    source->base = (fl_source){ .start = start, .read = read_item, .close = close_source };
    source->spec = spec;
    fl_status status = fl_container_open(&source->container, spec->url, &spec->options, stop, err);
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
