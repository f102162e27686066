#include "media/target.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <sys/stat.h>

#include "base/suggest.h"
#include "media/libav.h"
#include "media/numbering.h"
#include "media/pattern.h"
#include "media/pixel_format.h"

static const struct {
    const char *names;
    const char *encoders[FL_MAX_ENCODER_CHOICES];
} families[] = {
    { "h264,avc", { "h264_nvenc", "libx264", "libopenh264" } },
    { "hevc,h265", { "hevc_nvenc", "libx265" } },
    { "av1", { "av1_nvenc", "libaom-av1", "libsvtav1", "librav1e" } },
    { "jpeg,jpg", { "mjpeg" } },
};

static const struct {
    const char *schemes, *muxer;
} networks[] = { { "rtsp,rtsps", "rtsp" }, { "rtmp,rtmps", "flv" }, { "srt,udp", "mpegts" } };

#define RECORDING_MUXERS "mp4,mov,matroska,webm,mpegts"
static const double KEYFRAME_SECONDS = 2;

static bool muxer_is(const AVOutputFormat *muxer, const char *names)
{
    return muxer && av_match_name(muxer->name, names);
}

static fl_status find_named_muxer(fl_target *target, const char *name, fl_error *err)
{
    target->muxer = av_guess_format(name, NULL, NULL);
    if (!target->muxer) {
        /* People say "mkv" and "y4m", which are extensions. */
        char example[80];
        snprintf(example, sizeof example, "x.%.60s", name);
        target->muxer = av_guess_format(NULL, example, NULL);
    }
    if (!target->muxer)
        return fl_fail(err, FL_ERR_USAGE, "there is no format '%.60s'; 'ffmpeg -muxers' lists them", name);
    return FL_OK;
}

static fl_status find_network_muxer(fl_target *target, const fl_output_spec *spec, fl_error *err)
{
    for (int i = 0; i < FL_COUNT(networks); i++) {
        if (!fl_url_has_scheme(spec->url, networks[i].schemes))
            continue;
        const bool is_rtsp = strcmp(networks[i].muxer, "rtsp") == 0;
        if (!is_rtsp && !avio_find_protocol_name(spec->url))
            return fl_fail(err, FL_ERR_USAGE, "this FFmpeg cannot write '%s'; install a fuller one",
                           spec->url);
        target->kind = FL_TARGET_NETWORK;
        return find_named_muxer(target, spec->format && !is_rtsp ? spec->format : networks[i].muxer, err);
    }
    return fl_fail(err, FL_ERR_USAGE,
                   "cannot write to '%s'; an output is a file, -, null:, rtsp://, rtmp://, srt:// or udp://",
                   spec->url);
}

static fl_status find_muxer(fl_target *target, const fl_output_spec *spec, fl_error *err)
{
    const char *url = spec->url;
    if (strcmp(url, "null:") == 0) {
        target->muxer = spec->encoding.codec ? av_guess_format("null", NULL, NULL) : NULL;
        return FL_OK;
    }
    if (strcmp(url, "-") != 0 && !fl_url_is_path(url))
        return find_network_muxer(target, spec, err);
    if (spec->format)
        return find_named_muxer(target, spec->format, err);
    if (strcmp(url, "-") == 0)
        return find_named_muxer(target, "yuv4mpegpipe", err);
    const char *extension = strrchr(url, '.');
    target->muxer = extension && !strchr(extension, '/') ? av_guess_format(NULL, extension, NULL) : NULL;
    if (!target->muxer)
        return fl_fail(err, FL_ERR_USAGE,
                       "cannot tell the format of '%s'; end its name in .mp4, .mkv, .png or the "
                       "like, or name a format",
                       url);
    return FL_OK;
}

/* libav's own defaults for TS, FLV and AVI are codecs from the nineties. */
static const char *default_codec(const AVOutputFormat *muxer, const fl_output_spec *spec)
{
    if (muxer_is(muxer, "mp4,mov,ipod,matroska,mpegts,flv,avi,nut,rtsp,hls"))
        return "h264";
    if (!muxer_is(muxer, "image2"))
        return avcodec_get_name(muxer->video_codec);
    char example[80];
    const char *extension = strrchr(spec->url, '.');
    const bool by_format = spec->format && strcmp(spec->format, "image2") != 0;
    snprintf(example, sizeof example, "x.%.60s", by_format ? spec->format : extension ? extension + 1 : "");
    return avcodec_get_name(av_guess_codec(muxer, NULL, example, NULL, AVMEDIA_TYPE_VIDEO));
}

static fl_status refuse_codec(const char *name, fl_error *err)
{
    fl_suggestion suggestion = { .typed = name };
    void *cursor = NULL;
    fl_suggestion_offer(&suggestion, "h264");
    fl_suggestion_offer(&suggestion, "hevc");
    for (const AVCodec *codec; (codec = av_codec_iterate(&cursor));)
        if (av_codec_is_encoder(codec) && codec->type == AVMEDIA_TYPE_VIDEO)
            fl_suggestion_offer(&suggestion, codec->name);
    fl_error_set(err, "this FFmpeg has no video encoder '%.60s'", name);
    if (suggestion.best)
        fl_suggestion_append(&suggestion, err);
    else
        fl_error_append(err, "; use h264, hevc, av1, or a name from 'ffmpeg -encoders'");
    return FL_ERR_USAGE;
}

static fl_status find_encoders(fl_target *target, const char *name, fl_error *err)
{
    int count = 0;
    for (int f = 0; f < FL_COUNT(families); f++) {
        for (int i = 0; av_match_name(name, families[f].names) && i < FL_MAX_ENCODER_CHOICES; i++) {
            target->encoders[count] = avcodec_find_encoder_by_name(families[f].encoders[i]);
            count += target->encoders[count] != NULL;
        }
    }
    const AVCodecDescriptor *described = avcodec_descriptor_get_by_name(name);
    if (!target->encoders[0])
        target->encoders[0] = avcodec_find_encoder_by_name(name);
    if (!target->encoders[0] && described)
        target->encoders[0] = avcodec_find_encoder(described->id);
    return target->encoders[0] && target->encoders[0]->type == AVMEDIA_TYPE_VIDEO ? FL_OK
                                                                                  : refuse_codec(name, err);
}

/* Where libav cannot tell, writing the header will. TS would take anything, as data that no player shows. */
static bool muxer_takes(const AVOutputFormat *muxer, enum AVCodecID id, const fl_output_spec *spec)
{
    if (muxer_is(muxer, "mpegts"))
        return av_match_name(avcodec_get_name(id), "h264,hevc,mpeg1video,mpeg2video,mpeg4");
    if (muxer_is(muxer, "hls"))
        return av_match_name(avcodec_get_name(id), "h264,hevc");
    if (muxer_is(muxer, "rtsp"))
        return av_match_name(avcodec_get_name(id), "h264,hevc,av1,vp8,mjpeg,mpeg4,mpeg2video");
    if (muxer_is(muxer, "webm"))
        return av_match_name(avcodec_get_name(id), "vp8,vp9,av1");
    if (muxer_is(muxer, "image2,yuv4mpegpipe"))
        return strcmp(avcodec_get_name(id), default_codec(muxer, spec)) == 0;
    return !muxer_is(muxer, "mp4,ipod,flv") || avformat_query_codec(muxer, id, FF_COMPLIANCE_NORMAL) != 0;
}

static fl_status check_quality(const fl_target *target, int quality, fl_error *err)
{
    const enum AVCodecID id = target->encoders[0]->id;
    const bool is_percent = id == AV_CODEC_ID_MJPEG || target->is_picture;
    const int most = is_percent ? 100 : id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC ? 51 : 63;
    if (quality != FL_UNSET && (quality < is_percent || quality > most))
        return fl_fail(err, FL_ERR_USAGE, "the quality is %d; for %s use %d to %d, where %s is better",
                       quality, avcodec_get_name(id), is_percent, most, is_percent ? "higher" : "lower");
    return FL_OK;
}

static fl_status find_kind(fl_target *target, const fl_output_spec *spec, fl_error *err)
{
    const bool is_path = fl_url_is_path(spec->url);
    if (muxer_is(target->muxer, "hls") && is_path)
        target->kind = FL_TARGET_PLAYLIST;
    if ((spec->keep_days > 0 || spec->keep_gb > 0) && !fl_output_is_pattern(spec))
        return fl_fail(err, FL_ERR_USAGE,
                       "keep_days and keep_gb delete segments, and '%s' has none; use a pattern such as "
                       "%%Y%%m%%d-%%H%%M%%S.mp4, and add segment = 60",
                       spec->url);
    if (!fl_output_is_pattern(spec))
        return FL_OK;
    if (!is_path || !muxer_is(target->muxer, RECORDING_MUXERS))
        return fl_fail(err, FL_ERR_USAGE, "'%s' cannot be cut into %s; use .mp4, .mkv, .mov or .ts files",
                       spec->url, spec->when == FL_WHEN_MOTION ? "clips" : "segments");
    target->kind = FL_TARGET_RECORDING;
    return fl_pattern_check(spec->url, err);
}

/* Readers join a stream, and segments begin, at keyframes. */
static void prepare_for_streaming(fl_target *target, const fl_output_spec *spec)
{
    target->keyframe_seconds =
        spec->segment > 0 ? spec->segment / ceil(spec->segment / KEYFRAME_SECONDS) : KEYFRAME_SECONDS;
    /* RTSP needs them up front, and TS then repeats them by itself, so all can share one encoder. */
    if (muxer_is(target->muxer, "rtsp") ||
        av_match_name(avcodec_get_name(target->encoders[0]->id), "h264,hevc"))
        target->global_header = true;
}

void fl_target_make_live(fl_target *target, const fl_output_spec *spec)
{
    struct stat file;
    if (target->kind != FL_TARGET_FILE || !target->muxer)
        return;
    target->keyframe_seconds = KEYFRAME_SECONDS;
    if (fl_url_is_path(spec->url) && muxer_is(target->muxer, RECORDING_MUXERS) &&
        (stat(spec->url, &file) != 0 || S_ISREG(file.st_mode))) {
        target->kind = FL_TARGET_RECORDING;
        prepare_for_streaming(target, spec);
    }
}

void fl_target_suit(fl_target *target, const fl_output_spec *spec, const fl_format *filtered)
{
    const fl_encoding_spec *encoding = &spec->encoding;
    fl_error unused;
    if (!fl_format_is_hdr(filtered) || filtered->depth == 8 || encoding->codec || encoding->pixel_format ||
        encoding->codec_options.count || !muxer_is(target->muxer, "mp4,mov,matroska,mpegts") ||
        !avcodec_find_encoder_by_name("libx265"))
        return;
    fl_target with_hevc = *target;
    memset(with_hevc.encoders, 0, sizeof with_hevc.encoders);
    if (find_encoders(&with_hevc, "hevc", &unused) == FL_OK)
        *target = with_hevc;
}

fl_status fl_target_resolve(fl_target *target, const fl_output_spec *spec, fl_error *err)
{
    const fl_encoding_spec *encoding = &spec->encoding;
    *target = (fl_target){ 0 };
    if (encoding->pixel_format && av_get_pix_fmt(encoding->pixel_format) == AV_PIX_FMT_NONE)
        return fl_fail(err, FL_ERR_USAGE, "there is no pixel format '%.60s'; 'ffmpeg -pix_fmts' lists them",
                       encoding->pixel_format);
    FL_TRY(find_muxer(target, spec, err));
    FL_TRY(find_kind(target, spec, err));
    const AVOutputFormat *muxer = target->muxer;
    if (!muxer && (encoding->codec_options.count || spec->format_options.count))
        return fl_fail(err, FL_ERR_USAGE,
                       "null: encodes nothing, so it takes no options; name a codec as well");
    if (!muxer)
        return FL_OK;

    target->is_picture = muxer_is(muxer, "image2");
    target->is_y4m = muxer_is(muxer, "yuv4mpegpipe");
    target->fixed_rate = muxer_is(muxer, "yuv4mpegpipe,avi,mxf");
    target->global_header = muxer->flags & AVFMT_GLOBALHEADER;
    if (muxer->video_codec == AV_CODEC_ID_NONE ||
        (muxer->flags & AVFMT_NOFILE && target->kind == FL_TARGET_FILE && !muxer_is(muxer, "image2,null")))
        return fl_fail(err, FL_ERR_USAGE,
                       "cannot write '%s': %s is not a file of video or one picture; use .mp4, "
                       ".mkv, .png or the like",
                       spec->url, muxer->name);
    if (target->is_picture && fl_output_is_numbered(spec))
        target->kind = FL_TARGET_PICTURES;
    FL_TRY(find_encoders(target, encoding->codec ? encoding->codec : default_codec(muxer, spec), err));
    if (!muxer_takes(muxer, target->encoders[0]->id, spec))
        return fl_fail(err, FL_ERR_USAGE, "'%s' cannot hold %s; leave the codec out, or write to .mkv",
                       spec->url, avcodec_get_name(target->encoders[0]->id));
    if (target->is_picture)
        target->muxer = av_guess_format("image2pipe", NULL, NULL); /* image2 would open the file itself. */
    if (target->kind != FL_TARGET_FILE && !target->is_picture)
        prepare_for_streaming(target, spec);
    return check_quality(target, encoding->quality, err);
}

bool fl_targets_share_encoder(const fl_target *a, const fl_target *b)
{
    return a->encoders[0] == b->encoders[0] && a->is_picture == b->is_picture &&
           fl_target_takes_one_frame(a) == fl_target_takes_one_frame(b) && a->is_y4m == b->is_y4m &&
           a->global_header == b->global_header && a->fixed_rate == b->fixed_rate;
}
