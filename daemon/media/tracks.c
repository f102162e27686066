#include "media/tracks.h"

#include <libavutil/avstring.h>
#include <stdlib.h>

#include "base/log.h"
#include "media/sound.h"
#include "media/subtitles.h"

typedef struct {
    int input;            /* Its number in the present source; -1 if that lacks it. */
    int rank;             /* How many sound tracks come before it there. */
    enum AVCodecID codec; /* What it is encoded as; AV_CODEC_ID_NONE for a copy. */
    fl_sound *sound;      /* Its packets pass untouched if it has neither this, nor the next. */
    fl_subtitles *subtitles;
} form;

struct fl_tracks {
    const char *name;
    bool is_live;
    fl_packet_outlet outlet;
    form *forms;
    int count;
};

/* avformat_query_codec is wrong or silent for these. */
static const struct {
    const char *muxers, *codecs;
} known[] = {
    { "mp4", "aac,mp3,mp2,ac3,eac3,alac,opus,dts,mov_text" },
    { "mpegts", "aac,aac_latm,mp3,mp2,ac3,eac3,opus,dts,dvb_subtitle,dvb_teletext" },
    { "hls", "aac,mp3,ac3,eac3" },
    { "rtsp", "aac,mp3,mp2,opus,pcm_mulaw,pcm_alaw" },
    { "flv", "aac" },
    { "webm", "opus,vorbis,webvtt" },
    { "mov", "-opus,-flac,-vorbis,-truehd,-subrip,-ass,-webvtt,ALL" },
};

static bool container_takes(const AVOutputFormat *muxer, const AVCodecParameters *track)
{
    const char *codec = avcodec_get_name(track->codec_id);
    const bool is_sound = track->codec_type == AVMEDIA_TYPE_AUDIO;
    const bool says_yes = avformat_query_codec(muxer, track->codec_id, FF_COMPLIANCE_NORMAL) > 0;
    for (int i = 0; i < FL_COUNT(known); i++)
        if (av_match_name(muxer->name, known[i].muxers))
            return av_match_name(codec, known[i].codecs) && (says_yes || known[i].codecs[0] != '-');
    if (track->codec_id == AV_CODEC_ID_MOV_TEXT)
        return false;
    if (strcmp(muxer->name, "matroska") == 0 && is_sound)
        return says_yes || av_codec_get_tag(muxer->codec_tag, track->codec_id);
    return says_yes;
}

fl_status fl_tracks_create(fl_tracks **out, const char *name, bool is_live, fl_packet_outlet outlet,
                           fl_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return fl_fail_memory(err);
    **out = (fl_tracks){ name, is_live, outlet };
    return FL_OK;
}

void fl_tracks_destroy(fl_tracks *tracks)
{
    if (!tracks)
        return;
    for (int i = 0; i < tracks->count; i++) {
        fl_sound_destroy(tracks->forms[i].sound);
        fl_subtitles_destroy(tracks->forms[i].subtitles);
    }
    free(tracks->forms);
    free(tracks);
}

static bool is_sound(const AVCodecParameters *track)
{
    return track->codec_type == AVMEDIA_TYPE_AUDIO;
}

static int rank_of(const AVFormatContext *input, int index)
{
    int rank = 0;
    for (int i = 0; i < index; i++)
        rank += is_sound(input->streams[i]->codecpar);
    return rank;
}

static fl_status find_form(fl_tracks *tracks, const AVFormatContext *input, int index, enum AVCodecID codec,
                           bool is_tended, fl_carried *carried, fl_error *err)
{
    const AVCodecParameters *track = input->streams[index]->codecpar;
    int n = 0;
    while (n < tracks->count && (tracks->forms[n].input != index || tracks->forms[n].codec != codec ||
                                 !tracks->forms[n].sound == is_tended))
        n++;
    if (n == tracks->count) {
        form *forms = reallocarray(tracks->forms, n + 1, sizeof *forms);
        if (!forms)
            return fl_fail_memory(err);
        tracks->forms = forms;
        forms[n] = (form){ index, rank_of(input, index), codec };
        if (is_tended)
            FL_TRY(fl_sound_create(&forms[n].sound, track, codec, tracks->is_live, tracks->outlet, n, err));
        if (!is_sound(track) && codec != AV_CODEC_ID_NONE)
            FL_TRY(fl_subtitles_create(&forms[n].subtitles, input->streams[index], codec, err));
        tracks->count++;
    }
    const form *f = &tracks->forms[n];
    *carried = (fl_carried){ n, f->sound       ? fl_sound_parameters(f->sound)
                                : f->subtitles ? fl_subtitles_parameters(f->subtitles)
                                               : track };
    return FL_OK;
}

static enum AVCodecID codec_for(const AVOutputFormat *muxer, int audio)
{
    const enum AVCodecID choices[] = { AV_CODEC_ID_AAC,
                                       audio == FL_AUDIO_AUTO ? AV_CODEC_ID_OPUS : AV_CODEC_ID_AAC };
    for (int i = 0; i < FL_COUNT(choices); i++)
        if (container_takes(muxer,
                            &(AVCodecParameters){ .codec_type = AVMEDIA_TYPE_AUDIO, .codec_id = choices[i] }))
            return choices[i];
    return AV_CODEC_ID_NONE;
}

/* FL_ERR_USAGE says why the output cannot have it. */
static fl_status choose_sound(fl_tracks *tracks, const AVFormatContext *input, int index, int audio,
                              const fl_target *target, fl_carried *carried, fl_error *err)
{
    const AVCodecParameters *track = input->streams[index]->codecpar;
    if (track->sample_rate <= 0 || track->ch_layout.nb_channels <= 0)
        return fl_fail(err, FL_ERR_USAGE, "it is announced, but none was heard at the start");
    if (audio != FL_AUDIO_AAC && container_takes(target->muxer, track)) {
        const bool is_stream = tracks->is_live || target->kind != FL_TARGET_FILE;
        FL_TRY(find_form(tracks, input, index, AV_CODEC_ID_NONE, is_stream, carried, err));
        if (!is_stream || track->codec_id != AV_CODEC_ID_AAC || carried->parameters->extradata_size > 0 ||
            av_match_name(target->muxer->name, "mpegts,hls"))
            return FL_OK;
    }
    const enum AVCodecID codec = audio == FL_AUDIO_COPY ? AV_CODEC_ID_NONE : codec_for(target->muxer, audio);
    if (codec == AV_CODEC_ID_NONE)
        return fl_fail(err, FL_ERR_USAGE, "the format has no place for it");
    return find_form(tracks, input, index, codec, true, carried, err);
}

static fl_status choose_other(fl_tracks *tracks, const AVFormatContext *input, int index,
                              const fl_target *target, fl_carried *carried, fl_error *err)
{
    const AVCodecParameters *track = input->streams[index]->codecpar;
    const char *muxer = target->muxer->name;
    const bool is_subtitles = track->codec_type == AVMEDIA_TYPE_SUBTITLE;
    if (track->codec_type == AVMEDIA_TYPE_VIDEO)
        return fl_fail(err, FL_ERR_USAGE, "only the main video is filtered, and nothing leaves unfiltered");
    if (!is_subtitles && track->codec_type != AVMEDIA_TYPE_ATTACHMENT)
        return FL_OK;
    /* An attachment is most often a font of the subtitles. */
    if (is_subtitles ? container_takes(target->muxer, track)
                     : strcmp(muxer, "matroska") == 0 && target->kind == FL_TARGET_FILE)
        return find_form(tracks, input, index, AV_CODEC_ID_NONE, false, carried, err);
    const enum AVCodecID text = av_match_name(muxer, "mp4,mov,ipod") ? AV_CODEC_ID_MOV_TEXT
                                : strcmp(muxer, "matroska") == 0     ? AV_CODEC_ID_SUBRIP
                                : strcmp(muxer, "webm") == 0         ? AV_CODEC_ID_WEBVTT
                                                                     : AV_CODEC_ID_NONE;
    if (!is_subtitles || text == AV_CODEC_ID_NONE)
        return fl_fail(err, FL_ERR_USAGE, "the container has no place for it; .mkv has");
    return find_form(tracks, input, index, text, false, carried, err);
}

fl_status fl_tracks_choose(fl_tracks *tracks, const AVFormatContext *input, int index,
                           const fl_output_spec *spec, const fl_target *target, fl_carried *carried,
                           fl_error *err)
{
    const AVCodecParameters *track = input->streams[index]->codecpar;
    fl_status status = FL_OK;
    *carried = (fl_carried){ -1 };
    if (is_sound(track) && spec->audio != FL_AUDIO_NONE)
        status = choose_sound(tracks, input, index, spec->audio, target, carried, err);
    else if (!is_sound(track) && !tracks->is_live)
        status = choose_other(tracks, input, index, target, carried, err);
    if (status != FL_ERR_USAGE)
        return status;
    *carried = (fl_carried){ -1 };
    fl_error_prefix(err, "'%s' cannot hold the %s %s of track %d: ", spec->url,
                    avcodec_get_name(track->codec_id),
                    is_sound(track)                              ? "sound"
                    : track->codec_type == AVMEDIA_TYPE_SUBTITLE ? "subtitles"
                    : track->codec_type == AVMEDIA_TYPE_VIDEO    ? "picture"
                                                                 : "attachment",
                    index);
    if (is_sound(track) && spec->audio != FL_AUDIO_AUTO)
        return fl_error_append(err, "; write to .mkv, or set audio to auto or none"), status;
    fl_log(FL_LOG_WARNING, tracks->name, "%s, so that track is left out", err->text);
    return FL_OK;
}

bool fl_tracks_are_empty(const fl_tracks *tracks)
{
    return tracks->count == 0;
}

void fl_tracks_follow(fl_tracks *tracks, const fl_source_info *source)
{
    const AVFormatContext *input = source->container;
    for (form *f = tracks->forms; f < tracks->forms + tracks->count; f++) {
        f->input = -1;
        for (int i = 0; input && i < (int)input->nb_streams; i++)
            if (is_sound(input->streams[i]->codecpar) && rank_of(input, i) == f->rank)
                f->input = i;
        fl_error err;
        if (input && f->input >= 0 &&
            fl_sound_expect(f->sound, input->streams[f->input]->codecpar, &err) == FL_ERR_USAGE)
            fl_log(FL_LOG_WARNING, tracks->name,
                   "the sound has changed and is left out: %s; set audio to aac", err.text);
    }
}

void fl_tracks_feed(fl_tracks *tracks, fl_packet *packet)
{
    const int input = packet->stream_index;
    int untouched = -1;
    for (int n = 0; n < tracks->count; n++) {
        const form *f = &tracks->forms[n];
        if (f->input != input)
            continue;
        if (f->subtitles)
            fl_subtitles_convert(f->subtitles, packet, tracks->outlet, n);
        else if (f->sound)
            fl_sound_feed(f->sound, packet);
        else
            untouched = n;
    }
    packet->stream_index = untouched;
    if (untouched >= 0)
        tracks->outlet.take(tracks->outlet.context, packet);
    else
        av_packet_free(&packet);
}

void fl_tracks_fill(fl_tracks *tracks, double seconds, double lag)
{
    for (int n = 0; n < tracks->count; n++)
        if (tracks->forms[n].sound)
            fl_sound_fill(tracks->forms[n].sound, seconds - (tracks->forms[n].input < 0 ? 0 : lag));
}

void fl_tracks_flush(fl_tracks *tracks)
{
    for (int n = 0; n < tracks->count; n++)
        if (tracks->forms[n].sound)
            fl_sound_flush(tracks->forms[n].sound);
}
