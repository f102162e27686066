#include "media/sound.h"

#include <libavutil/avstring.h>
#include <stdlib.h>

#include "media/sound_encoder.h"

enum { COMMON_RATE = 48000, SETTLING_SAMPLES = 8192, TOLERANCE_MS = 60, AAC_LOW_COMPLEXITY = 1 };

struct fl_sound {
    AVCodecParameters *given;
    bool may_copy;
    enum { LEAVES_OUT, COPIES, ENCODES } mode;
    bool has_adts; /* The input's AAC has a header on each packet, instead of one up front. */
    fl_sound_encoder *encoder;
    AVPacket *silence; /* Repeated in the gaps of a copy; NULL if the codec has no such packet. */
    int64_t last, end; /* Of the latest packet given, in samples. */
    bool is_flowing;   /* That packet was the input's own. */
    fl_packet_outlet outlet;
    int track;
    bool lacks_memory;
};

static void note_lack_of_memory(fl_sound *sound)
{
    sound->lacks_memory = true;
    sound->outlet.take(sound->outlet.context, NULL);
}

static fl_status refuse(const fl_sound *sound, const AVCodecParameters *input, fl_error *err)
{
    return sound->lacks_memory
               ? fl_fail_memory(err)
               : fl_fail(err, FL_ERR_USAGE, "this FFmpeg cannot turn its %s into %s",
                         avcodec_get_name(input->codec_id), avcodec_get_name(sound->given->codec_id));
}

static void give(void *context, AVPacket *packet)
{
    fl_sound *sound = context;
    if (!packet) {
        note_lack_of_memory(sound);
        return;
    }
    if (packet->pts <= sound->last) {
        av_packet_free(&packet);
        return;
    }
    sound->last = packet->dts = packet->pts;
    sound->end = packet->pts + packet->duration;
    packet->stream_index = sound->track;
    packet->time_base = (AVRational){ 1, sound->given->sample_rate };
    sound->outlet.take(sound->outlet.context, packet);
}

static void keep_as_silence(void *context, AVPacket *packet)
{
    fl_sound *sound = context;
    if (!packet) {
        note_lack_of_memory(sound);
        return;
    }
    av_packet_free(&sound->silence);
    av_packet_free_side_data(packet);
    sound->silence = packet;
}

static bool is_adts(const AVCodecParameters *track)
{
    return track->codec_id == AV_CODEC_ID_AAC && track->extradata_size == 0;
}

/* Whether our encoder's packets can stand among the track's own. AAC's header starts with its profile. */
static bool mixes_with_ours(const AVCodecParameters *track)
{
    if (track->codec_id == AV_CODEC_ID_AAC)
        return track->profile <= AAC_LOW_COMPLEXITY &&
               (is_adts(track) || track->extradata[0] >> 3 == AAC_LOW_COMPLEXITY + 1);
    const char *name = avcodec_get_name(track->codec_id);
    return av_strstart(name, "pcm_", NULL) || av_match_name(name, "opus,mp2,ac3");
}

static bool take_parameters(fl_sound *sound, const fl_sound_encoder *encoder)
{
    sound->lacks_memory |=
        avcodec_parameters_from_context(sound->given, fl_sound_encoder_context(encoder)) < 0;
    return !sound->lacks_memory;
}

static bool set_up_copy(fl_sound *sound)
{
    sound->may_copy = true;
    fl_sound_encoder *encoder =
        mixes_with_ours(sound->given) ? fl_sound_encoder_open(sound->given, keep_as_silence, sound) : NULL;
    if (!encoder)
        return true;
    fl_sound_encoder_fill(encoder, 0);
    fl_sound_encoder_fill(encoder, SETTLING_SAMPLES);
    /* Most containers need AAC's header up front, and ours says the same as the packets' own. */
    const bool is_whole = !is_adts(sound->given) || take_parameters(sound, encoder);
    sound->given->initial_padding = 0;
    fl_sound_encoder_close(encoder);
    return is_whole;
}

static bool set_up_encoding(fl_sound *sound, enum AVCodecID codec)
{
    AVCodecParameters *given = sound->given;
    given->codec_id = codec;
    sound->encoder = fl_sound_encoder_open(given, give, sound);
    if (!sound->encoder) {
        given->sample_rate = COMMON_RATE;
        sound->encoder = fl_sound_encoder_open(given, give, sound);
    }
    if (!sound->encoder) {
        av_channel_layout_uninit(&given->ch_layout);
        av_channel_layout_default(&given->ch_layout, 2);
        sound->encoder = fl_sound_encoder_open(given, give, sound);
    }
    return sound->encoder && take_parameters(sound, sound->encoder);
}

fl_status fl_sound_create(fl_sound **out, const AVCodecParameters *input, enum AVCodecID codec, bool is_live,
                          fl_packet_outlet outlet, int track, fl_error *err)
{
    fl_sound *sound = malloc(sizeof *sound);
    if (!sound)
        return fl_fail_memory(err);
    const int64_t start = is_live ? 0 : AV_NOPTS_VALUE;
    *sound = (fl_sound){ avcodec_parameters_alloc(), .last = is_live ? -1 : start, .end = start,
                         .outlet = outlet, .track = track };
    fl_status status =
        sound->given && avcodec_parameters_copy(sound->given, input) >= 0 ? FL_OK : fl_fail_memory(err);
    if (status == FL_OK && !(codec == AV_CODEC_ID_NONE ? set_up_copy(sound) : set_up_encoding(sound, codec)))
        status = refuse(sound, input, err);
    if (status == FL_OK)
        status = fl_sound_expect(sound, input, err);
    if (status == FL_OK)
        *out = sound;
    else
        fl_sound_destroy(sound);
    return status;
}

void fl_sound_destroy(fl_sound *sound)
{
    if (!sound)
        return;
    fl_sound_encoder_close(sound->encoder);
    av_packet_free(&sound->silence);
    avcodec_parameters_free(&sound->given);
    free(sound);
}

const AVCodecParameters *fl_sound_parameters(const fl_sound *sound)
{
    return sound->given;
}

static bool is_alike(const AVCodecParameters *a, const AVCodecParameters *b)
{
    return a->codec_id == b->codec_id && a->sample_rate == b->sample_rate &&
           a->ch_layout.nb_channels == b->ch_layout.nb_channels && mixes_with_ours(a) == mixes_with_ours(b);
}

fl_status fl_sound_expect(fl_sound *sound, const AVCodecParameters *input, fl_error *err)
{
    sound->is_flowing = false;
    if (sound->may_copy && is_alike(input, sound->given)) {
        fl_sound_encoder_close(sound->encoder);
        sound->encoder = NULL;
        sound->mode = COPIES;
        sound->has_adts = is_adts(input) && !is_adts(sound->given);
        return FL_OK;
    }
    if (!sound->encoder && mixes_with_ours(sound->given))
        sound->encoder = fl_sound_encoder_open(sound->given, give, sound);
    if (sound->encoder && sound->end != AV_NOPTS_VALUE)
        fl_sound_encoder_fill(sound->encoder, sound->end);
    sound->mode = sound->encoder && fl_sound_encoder_expect(sound->encoder, input) ? ENCODES : LEAVES_OUT;
    return sound->mode == ENCODES ? FL_OK : refuse(sound, input, err);
}

static void repeat_silence(fl_sound *sound, int64_t until)
{
    if (!sound->silence || sound->end == AV_NOPTS_VALUE ||
        until - sound->end > (int64_t)FL_MAX_SILENCE_SECONDS * sound->given->sample_rate)
        return;
    while (sound->end + sound->silence->duration <= until) {
        AVPacket *packet = av_packet_clone(sound->silence);
        if (!packet) {
            note_lack_of_memory(sound);
            return;
        }
        packet->pts = FFMAX(sound->end, sound->last + 1);
        give(sound, packet);
        sound->is_flowing = false;
    }
}

/* Packets follow one another, as players will have them do, until their stamps say that they have drifted.
 * The first after a break is placed as exactly as the silence before it allows. False if its time has passed.
 */
static bool fit_in(fl_sound *sound, AVPacket *packet)
{
    const int64_t least = (sound->silence ? sound->silence->duration : packet->duration) / 2;
    const int64_t jitter = (int64_t)sound->given->sample_rate * TOLERANCE_MS / 1000;
    sound->is_flowing &= llabs(packet->pts - sound->end) <= FFMAX(jitter, least);
    if (!sound->is_flowing)
        repeat_silence(sound, packet->pts + least);
    if (sound->is_flowing || llabs(packet->pts - sound->end) <= least)
        packet->pts = sound->end;
    return packet->pts >= sound->end;
}

static void copy(fl_sound *sound, AVPacket *packet)
{
    if (sound->has_adts && packet->size > 9 && packet->data[0] == 0xff) {
        const int header = packet->data[1] & 1 ? 7 : 9;
        packet->data += header;
        packet->size -= header;
    }
    if (packet->duration <= 0)
        packet->duration = av_get_audio_frame_duration2(sound->given, packet->size);
    if (packet->duration <= 0 && sound->silence)
        packet->duration = sound->silence->duration;
    if (sound->end != AV_NOPTS_VALUE && packet->duration > 0 && !fit_in(sound, packet)) {
        av_packet_free(&packet);
        return;
    }
    sound->is_flowing = true;
    give(sound, packet);
}

void fl_sound_feed(fl_sound *sound, const AVPacket *packet)
{
    if (sound->mode == LEAVES_OUT)
        return;
    AVPacket *own = av_packet_clone(packet);
    if (!own) {
        note_lack_of_memory(sound);
        return;
    }
    av_packet_rescale_ts(own, own->time_base, (AVRational){ 1, sound->given->sample_rate });
    if (sound->mode == COPIES) {
        copy(sound, own);
        return;
    }
    fl_sound_encoder_feed(sound->encoder, own);
    av_packet_free(&own);
}

void fl_sound_fill(fl_sound *sound, double until_seconds)
{
    const int64_t until = (int64_t)(until_seconds * sound->given->sample_rate);
    if (sound->encoder)
        fl_sound_encoder_fill(sound->encoder, until);
    else
        repeat_silence(sound, until);
}

void fl_sound_flush(fl_sound *sound)
{
    if (sound->encoder)
        fl_sound_encoder_flush(sound->encoder);
}
