#include "media/tracks.h"

#include <libavutil/avstring.h>
#include <stdlib.h>

#include "base/log.h"

/* avformat_query_codec is wrong or silent for these. */
static const struct {
    const char *muxers, *codecs;
} known[] = {
    { "mp4", "aac,mp3,mp2,ac3,eac3,alac,opus,dts,mov_text" },
    { "mpegts", "aac,aac_latm,mp3,mp2,ac3,eac3,opus,dts,dvb_subtitle,dvb_teletext" },
    { "webm", "opus,vorbis,webvtt" },
    { "mov", "-opus,-flac,-vorbis,-truehd,ALL" },
};

static bool container_takes(const AVOutputFormat *muxer, const AVCodecParameters *track)
{
    const char *codec = avcodec_get_name(track->codec_id);
    const bool is_sound = track->codec_type == AVMEDIA_TYPE_AUDIO;
    const bool says_yes = avformat_query_codec(muxer, track->codec_id, FF_COMPLIANCE_NORMAL) > 0;
    if (is_sound && track->sample_rate <= 0)
        return false; /* Announced, but never heard while probing. */
    for (int i = 0; i < FL_COUNT(known); i++)
        if (av_match_name(muxer->name, known[i].muxers))
            return av_match_name(codec, known[i].codecs) && (says_yes || known[i].codecs[0] != '-');
    if (strcmp(muxer->name, "matroska") == 0 && is_sound)
        return says_yes || av_codec_get_tag(muxer->codec_tag, track->codec_id);
    return says_yes;
}

/* Tags that describe the old encoding or container would be lies in the new one. */
static bool copy_tags(AVDictionary **to, const AVDictionary *from, bool encoded_anew)
{
    for (const AVDictionaryEntry *tag = NULL; (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        const bool is_stale =
            av_match_name(tag->key, "encoder,major_brand,minor_version,compatible_brands,duration") ||
            av_stristart(tag->key, "BPS", NULL) || av_stristart(tag->key, "NUMBER_OF_", NULL) ||
            av_stristart(tag->key, "_STATISTICS_", NULL);
        if (!(encoded_anew && is_stale) && av_dict_set(to, tag->key, tag->value, 0) < 0)
            return false;
    }
    return true;
}

static bool copy_chapters(AVFormatContext *output, const AVFormatContext *input)
{
    if (input->nb_chapters == 0)
        return true;
    output->chapters = av_calloc(input->nb_chapters, sizeof(AVChapter *));
    for (unsigned i = 0; i < input->nb_chapters; i++) {
        const AVChapter *from = input->chapters[i];
        AVChapter *chapter = output->chapters ? av_mallocz(sizeof *chapter) : NULL;
        if (!chapter)
            return false;
        output->chapters[output->nb_chapters++] = chapter;
        const int64_t origin = av_rescale_q(FFMAX(input->start_time, 0), AV_TIME_BASE_Q, from->time_base);
        *chapter = (AVChapter){ .id = from->id,
                                .time_base = from->time_base,
                                .start = FFMAX(from->start - origin, 0),
                                .end = FFMAX(from->end - origin, 0) };
        if (!copy_tags(&chapter->metadata, from->metadata, false))
            return false;
    }
    return true;
}

static bool copy_track(AVFormatContext *output, const AVStream *from)
{
    AVStream *track = avformat_new_stream(output, NULL);
    if (!track || avcodec_parameters_copy(track->codecpar, from->codecpar) < 0)
        return false;
    track->codecpar->codec_tag = 0;
    track->time_base = from->time_base;
    track->disposition = from->disposition;
    return copy_tags(&track->metadata, from->metadata, false);
}

static fl_status refuse_track(const AVStream *track, const fl_muxer_request *request, fl_error *err)
{
    const bool is_sound = track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    fl_error_set(err, "'%s' cannot hold the %s %s of track %d", request->spec->url,
                 avcodec_get_name(track->codecpar->codec_id), is_sound ? "sound" : "subtitles", track->index);
    if (is_sound && request->spec->audio == FL_AUDIO_COPY) {
        fl_error_append(err, "; write to .mkv, or set audio to none");
        return FL_ERR_USAGE;
    }
    fl_log(FL_LOG_WARNING, request->name, "%s, so it is left out%s", err->text,
           is_sound ? "; .mkv would keep it" : "");
    return FL_OK;
}

fl_status fl_tracks_carry(fl_track_map *map, AVFormatContext *output, const fl_muxer_request *request,
                          fl_error *err)
{
    const AVFormatContext *input = request->source->container;
    if (!input || request->target->is_picture || output->oformat->flags & AVFMT_NOFILE)
        return FL_OK;
    const AVStream *video = input->streams[request->source->video_track];
    map->outputs = calloc(input->nb_streams, sizeof *map->outputs);
    if (!map->outputs || !copy_tags(&output->metadata, input->metadata, true) ||
        !copy_chapters(output, input) || !copy_tags(&output->streams[0]->metadata, video->metadata, true) ||
        !fl_av_copy_side_data(output->streams[0], video, AV_PKT_DATA_DISPLAYMATRIX))
        return fl_fail_memory(err);

    for (; map->count < (int)input->nb_streams; map->count++) {
        const AVStream *track = input->streams[map->count];
        const enum AVMediaType type = track->codecpar->codec_type;
        map->outputs[map->count] = -1;
        if (type != AVMEDIA_TYPE_SUBTITLE &&
            (type != AVMEDIA_TYPE_AUDIO || request->spec->audio == FL_AUDIO_NONE))
            continue;
        if (!container_takes(output->oformat, track->codecpar)) {
            FL_TRY(refuse_track(track, request, err));
            continue;
        }
        map->outputs[map->count] = (int)output->nb_streams;
        if (!copy_track(output, track))
            return fl_fail_memory(err);
    }
    return FL_OK;
}
