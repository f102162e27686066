#include "media/subtitles.h"

#include <stdlib.h>

enum { MAX_PACKET_BYTES = 64 * 1024 };

struct fl_subtitles {
    AVCodecContext *decoder, *encoder;
    AVCodecParameters *given;
};

/* Returns libav's code. */
static int set_up(fl_subtitles *s, const AVStream *input, enum AVCodecID codec)
{
    const AVCodecDescriptor *described = avcodec_descriptor_get(input->codecpar->codec_id);
    const AVCodec *reader = avcodec_find_decoder(input->codecpar->codec_id),
                  *writer = avcodec_find_encoder(codec);
    if (!described || !(described->props & AV_CODEC_PROP_TEXT_SUB) || !reader || !writer)
        return AVERROR(ENOSYS);
    *s = (fl_subtitles){ avcodec_alloc_context3(reader), avcodec_alloc_context3(writer),
                         avcodec_parameters_alloc() };
    if (!s->decoder || !s->encoder || !s->given ||
        avcodec_parameters_to_context(s->decoder, input->codecpar) < 0)
        return AVERROR(ENOMEM);
    s->decoder->pkt_timebase = s->encoder->time_base = input->time_base;
    int code = avcodec_open2(s->decoder, reader, NULL);
    if (code < 0 || !s->decoder->subtitle_header)
        return code < 0 ? code : AVERROR(ENOSYS);
    s->encoder->subtitle_header =
        (uint8_t *)av_strndup((const char *)s->decoder->subtitle_header, s->decoder->subtitle_header_size);
    s->encoder->subtitle_header_size = s->decoder->subtitle_header_size;
    code = s->encoder->subtitle_header ? avcodec_open2(s->encoder, writer, NULL) : AVERROR(ENOMEM);
    return code < 0 ? code : avcodec_parameters_from_context(s->given, s->encoder);
}

fl_status fl_subtitles_create(fl_subtitles **out, const AVStream *input, enum AVCodecID codec, fl_error *err)
{
    fl_subtitles *s = calloc(1, sizeof *s);
    const int code = s ? set_up(s, input, codec) : AVERROR(ENOMEM);
    if (code >= 0) {
        *out = s;
        return FL_OK;
    }
    fl_subtitles_destroy(s);
    return code == AVERROR(ENOMEM)
               ? fl_fail_memory(err)
               : fl_fail(err, FL_ERR_USAGE, "the container takes only text; .mkv would keep them");
}

void fl_subtitles_destroy(fl_subtitles *s)
{
    if (!s)
        return;
    avcodec_free_context(&s->decoder);
    avcodec_free_context(&s->encoder);
    avcodec_parameters_free(&s->given);
    free(s);
}

const AVCodecParameters *fl_subtitles_parameters(const fl_subtitles *s)
{
    return s->given;
}

void fl_subtitles_convert(fl_subtitles *s, const AVPacket *packet, fl_packet_outlet outlet, int track)
{
    AVSubtitle text;
    int is_decoded = false;
    if (avcodec_decode_subtitle2(s->decoder, &text, &is_decoded, (AVPacket *)packet) < 0 || !is_decoded)
        return;
    uint8_t buffer[MAX_PACKET_BYTES];
    text.start_display_time = 0;
    const int size = text.num_rects ? avcodec_encode_subtitle(s->encoder, buffer, sizeof buffer, &text) : 0;
    avsubtitle_free(&text);
    if (size <= 0)
        return;
    AVPacket *converted = av_packet_alloc();
    if (converted && av_new_packet(converted, size) >= 0) {
        memcpy(converted->data, buffer, (size_t)size);
        converted->pts = converted->dts = packet->pts;
        converted->duration = packet->duration;
        converted->time_base = packet->time_base;
        converted->flags = AV_PKT_FLAG_KEY;
        converted->stream_index = track;
    } else {
        av_packet_free(&converted);
    }
    outlet.take(outlet.context, converted);
}
