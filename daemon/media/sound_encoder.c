#include "media/sound_encoder.h"

#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
#include <stdlib.h>

enum { BITS_A_SECOND_PER_CHANNEL = 64000, PCM_PACKETS_A_SECOND = 50, TOLERANCE_MS = 40 };

struct fl_sound_encoder {
    AVCodecContext *decoder, *encoder;
    SwrContext *resampler;
    AVAudioFifo *waiting;
    int frame_samples;
    int64_t end;     /* Of what has been taken in; AV_NOPTS_VALUE before the first. */
    bool is_flowing; /* That was decoded sound, rather than silence. */
    fl_take_packet *take;
    void *context;
};

/* Takes libav's code. Other failures than lack of memory are the input's, and become gaps. */
static bool went_well(const fl_sound_encoder *e, int code)
{
    if (code == AVERROR(ENOMEM))
        e->take(e->context, NULL);
    return code >= 0;
}

static bool was_made(const fl_sound_encoder *e, const void *made)
{
    went_well(e, made ? 0 : AVERROR(ENOMEM));
    return made != NULL;
}

static void name_channels(AVChannelLayout *layout)
{
    if (layout->order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(layout, layout->nb_channels);
}

static bool set_up(fl_sound_encoder *e, const AVCodecParameters *wanted)
{
    const AVCodec *codec = avcodec_find_encoder(wanted->codec_id);
    AVCodecContext *encoder = e->encoder = codec ? avcodec_alloc_context3(codec) : NULL;
    if (!codec || !was_made(e, encoder) ||
        !went_well(e, av_channel_layout_copy(&encoder->ch_layout, &wanted->ch_layout)))
        return false;
    name_channels(&encoder->ch_layout);
    encoder->sample_rate = wanted->sample_rate;
    encoder->sample_fmt = fl_av_first_sample_format(codec);
    encoder->time_base = (AVRational){ 1, wanted->sample_rate };
    encoder->bit_rate =
        (int64_t)encoder->ch_layout.nb_channels * FFMIN(BITS_A_SECOND_PER_CHANNEL, 4 * wanted->sample_rate);
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    if (!went_well(e, avcodec_open2(encoder, codec, NULL)))
        return false;
    e->frame_samples =
        encoder->frame_size ? encoder->frame_size : FFMAX(wanted->sample_rate / PCM_PACKETS_A_SECOND, 1);
    e->waiting = av_audio_fifo_alloc(encoder->sample_fmt, encoder->ch_layout.nb_channels, e->frame_samples);
    e->resampler = swr_alloc();
    return was_made(e, e->waiting) && was_made(e, e->resampler);
}

fl_sound_encoder *fl_sound_encoder_open(const AVCodecParameters *wanted, fl_take_packet *take, void *context)
{
    fl_sound_encoder *e = malloc(sizeof *e);
    if (!e) {
        take(context, NULL);
        return NULL;
    }
    *e = (fl_sound_encoder){ .end = AV_NOPTS_VALUE, .take = take, .context = context };
    if (set_up(e, wanted))
        return e;
    fl_sound_encoder_close(e);
    return NULL;
}

void fl_sound_encoder_close(fl_sound_encoder *e)
{
    if (!e)
        return;
    avcodec_free_context(&e->decoder);
    avcodec_free_context(&e->encoder);
    swr_free(&e->resampler);
    av_audio_fifo_free(e->waiting);
    free(e);
}

const AVCodecContext *fl_sound_encoder_context(const fl_sound_encoder *e)
{
    return e->encoder;
}

bool fl_sound_encoder_expect(fl_sound_encoder *e, const AVCodecParameters *input)
{
    const AVCodec *codec = avcodec_find_decoder(input->codec_id);
    avcodec_free_context(&e->decoder);
    e->is_flowing = false;
    e->decoder = codec ? avcodec_alloc_context3(codec) : NULL;
    if (!codec || !was_made(e, e->decoder))
        return false;
    e->decoder->pkt_timebase = e->encoder->time_base;
    if (!went_well(e, avcodec_parameters_to_context(e->decoder, input)) ||
        !went_well(e, avcodec_open2(e->decoder, codec, NULL)))
        avcodec_free_context(&e->decoder);
    return e->decoder != NULL;
}

/* With no memory for samples if there are to be none. NULL if memory ran out. */
static AVFrame *make_frame(const AVCodecContext *encoder, int samples)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->format = encoder->sample_fmt;
    frame->sample_rate = encoder->sample_rate;
    frame->nb_samples = samples;
    if (av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout) < 0 ||
        (samples && av_frame_get_buffer(frame, 0) < 0))
        av_frame_free(&frame);
    return frame;
}

static void encode(fl_sound_encoder *e, const AVFrame *frame)
{
    if (!went_well(e, avcodec_send_frame(e->encoder, frame)))
        return;
    AVPacket *packet = av_packet_alloc();
    for (; was_made(e, packet) && went_well(e, avcodec_receive_packet(e->encoder, packet));
         packet = av_packet_alloc())
        e->take(e->context, packet);
    av_packet_free(&packet);
}

static void encode_waiting(fl_sound_encoder *e, int least)
{
    for (int waiting; (waiting = av_audio_fifo_size(e->waiting)) >= least;) {
        AVFrame *frame = make_frame(e->encoder, FFMIN(waiting, e->frame_samples));
        if (!was_made(e, frame))
            return;
        av_audio_fifo_read(e->waiting, (void **)frame->extended_data, frame->nb_samples);
        frame->pts = e->end - waiting;
        encode(e, frame);
        av_frame_free(&frame);
    }
}

static void take_in(fl_sound_encoder *e, const AVFrame *frame)
{
    if (frame->nb_samples > 0)
        went_well(e, av_audio_fifo_write(e->waiting, (void **)frame->extended_data, frame->nb_samples));
    e->end += frame->nb_samples;
    encode_waiting(e, e->frame_samples);
}

void fl_sound_encoder_fill(fl_sound_encoder *e, int64_t until)
{
    if (e->end == AV_NOPTS_VALUE ||
        av_sat_sub64(until, e->end) > (int64_t)FL_MAX_SILENCE_SECONDS * e->encoder->sample_rate)
        e->end = until;
    while (e->end < until) {
        AVFrame *silence = make_frame(e->encoder, (int)FFMIN(until - e->end, e->frame_samples));
        if (!was_made(e, silence))
            return;
        av_samples_set_silence(silence->extended_data, 0, silence->nb_samples, silence->ch_layout.nb_channels,
                               silence->format);
        take_in(e, silence);
        e->is_flowing = false;
        av_frame_free(&silence);
    }
}

/* Samples follow one another until their stamps say that they have drifted. */
static void take_decoded(fl_sound_encoder *e, AVFrame *decoded)
{
    const int64_t start = decoded->pts, tolerance = (int64_t)e->encoder->sample_rate * TOLERANCE_MS / 1000;
    if (start != AV_NOPTS_VALUE && !(e->is_flowing && llabs(start - e->end) <= tolerance)) {
        fl_sound_encoder_fill(e, start);
        e->is_flowing = start == e->end;
    }
    if (!e->is_flowing)
        return;
    name_channels(&decoded->ch_layout);
    AVFrame *converted = make_frame(e->encoder, 0);
    int code = converted ? swr_convert_frame(e->resampler, converted, decoded) : AVERROR(ENOMEM);
    if (converted && code < 0) {
        swr_close(e->resampler); /* The input has changed. */
        code = swr_convert_frame(e->resampler, converted, decoded);
    }
    if (went_well(e, code))
        take_in(e, converted);
    av_frame_free(&converted);
}

void fl_sound_encoder_feed(fl_sound_encoder *e, const AVPacket *packet)
{
    if (!e->decoder || !went_well(e, avcodec_send_packet(e->decoder, packet)))
        return;
    AVFrame *decoded = av_frame_alloc();
    while (was_made(e, decoded) && went_well(e, avcodec_receive_frame(e->decoder, decoded)))
        take_decoded(e, decoded);
    av_frame_free(&decoded);
}

void fl_sound_encoder_flush(fl_sound_encoder *e)
{
    fl_sound_encoder_feed(e, NULL);
    encode_waiting(e, 1);
    encode(e, NULL);
}
