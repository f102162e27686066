#include "media/encoder_settings.h"

#include <libavutil/avstring.h>
#include <math.h>

enum { DEFAULT_CRF = 20, DEFAULT_PICTURE_QUALITY = 92 };

/* Speed is the point of this program, and each of these encoders is slow when left to itself. */
static const struct {
    const char *encoders;
    int quality;
    const char *options;
    const char *live_options; /* So that each frame comes out before the next goes in. */
} defaults[] = {
    { "libx264,libx264rgb", DEFAULT_CRF, "preset=veryfast,forced-idr=1", "tune=zerolatency" },
    { "libx265", 22, "preset=veryfast,forced-idr=1", "tune=zerolatency" },
    { "libvpx-vp9", 28, "cpu-used=5,row-mt=1", "deadline=realtime,cpu-used=8,lag-in-frames=0" },
    { "libvpx", 10, "cpu-used=5", "deadline=realtime,cpu-used=8,lag-in-frames=0" },
    { "libsvtav1", 28, "preset=9", "svtav1-params=pred-struct=1" },
    { "libaom-av1", 28, "usage=realtime,cpu-used=8,row-mt=1", "lag-in-frames=0" },
    { "librav1e", 24, "speed=10", "rav1e-params=low_latency=true" },
    { "h264_nvenc,hevc_nvenc,av1_nvenc", 23, "rc=vbr,forced-idr=1", "tune=ll,zerolatency=1,delay=0" },
    { "mjpeg,libwebp,libwebp_anim", DEFAULT_PICTURE_QUALITY, "", "" },
};

bool fl_is_nvenc(const AVCodec *codec)
{
    return strstr(codec->name, "_nvenc") != NULL;
}

bool fl_is_x265(const AVCodec *codec)
{
    return strcmp(codec->name, "libx265") == 0;
}

static bool has_option(const AVCodecContext *context, const char *name)
{
    return context->codec->priv_class && av_opt_find(context->priv_data, name, NULL, 0, 0);
}

static void set_quantiser(AVCodecContext *context, double quantiser)
{
    context->flags |= AV_CODEC_FLAG_QSCALE;
    context->qmin = 1;
    context->global_quality = (int)(FF_QP2LAMBDA * fmin(fmax(quantiser, 1), 31));
}

/* Returns libav's code. */
static int set_quality(AVCodecContext *context, AVDictionary **options, int quality)
{
    const AVCodec *codec = context->codec;
    if (codec->id == AV_CODEC_ID_WEBP)
        return av_dict_set_int(options, "quality", quality, 0);
    if (fl_is_nvenc(codec))
        return av_dict_set_int(options, "cq", fl_max(quality, 1), 0); /* 0 would mean automatic. */
    if (has_option(context, "crf"))
        return av_dict_set_int(options, "crf", quality, 0);
    if (strcmp(codec->name, "librav1e") == 0)
        return av_dict_set_int(options, "qp", 4L * quality, 0);
    /* libjpeg scales its tables by this percentage, and FFmpeg's quantiser counts in about eight of those. */
    if (codec->id == AV_CODEC_ID_MJPEG)
        set_quantiser(context, (quality < 50 ? 5000.0 / quality : 200 - 2 * quality) / 8);
    else if (avcodec_descriptor_get(codec->id)->props & AV_CODEC_PROP_LOSSY)
        set_quantiser(context, exp2((quality - 12) / 6.0)); /* Six steps of CRF double the quantiser. */
    return 0;
}

/* One preset must serve whichever of NVENC and x264 opens. NULL if x264 or x265 would not know it. */
static const char *translate_preset(const AVCodec *codec, const char *preset)
{
    static const char *const x264[] = { "ultrafast", "superfast", "veryfast", "faster",   "fast",
                                        "medium",    "slow",      "slower",   "veryslow", "placebo" };
    static const char *const nvenc[] = { "p1", "p1", "p2", "p3", "p3", "p4", "p5", "p6", "p7", "p7" };
    const bool is_x264 = av_match_name(codec->name, "libx264,libx264rgb,libx265");
    for (int i = 0; i < FL_COUNT(x264); i++)
        if (strcmp(preset, x264[i]) == 0 || strcmp(preset, nvenc[i]) == 0)
            return is_x264 ? x264[i] : fl_is_nvenc(codec) ? nvenc[i] : preset;
    return is_x264 ? NULL : preset;
}

static bool user_sets_rate(const fl_encoding_spec *spec)
{
    for (int i = 0; i < spec->codec_options.count; i++) {
        const char *pair = spec->codec_options.items[i];
        if (av_strstart(pair, "qp=", NULL) || av_strstart(pair, "b=", NULL))
            return true;
    }
    return spec->bitrate != FL_UNSET;
}

fl_status fl_encoder_settings_apply(AVCodecContext *context, AVDictionary **options,
                                    const fl_encoding_spec *spec, bool is_live, fl_error *err)
{
    const AVCodec *codec = context->codec;
    int quality = DEFAULT_CRF;
    for (int i = 0; i < FL_COUNT(defaults); i++) {
        if (av_match_name(codec->name, defaults[i].encoders)) {
            quality = defaults[i].quality;
            FL_TRY(fl_av_check_memory(av_dict_parse_string(options, defaults[i].options, "=", ",", 0), err));
            FL_TRY(fl_av_check_memory(
                av_dict_parse_string(options, is_live ? defaults[i].live_options : "", "=", ",", 0), err));
        }
    }
    if (is_live) {
        context->max_b_frames = 0;
        context->thread_type = FF_THREAD_SLICE;
    }

    const bool has_quality = spec->quality != FL_UNSET, has_bitrate = spec->bitrate != FL_UNSET;
    context->bit_rate = has_bitrate ? spec->bitrate : 0;
    if (has_quality || !user_sets_rate(spec))
        FL_TRY(fl_av_check_memory(set_quality(context, options, has_quality ? spec->quality : quality), err));
    if (has_quality && has_bitrate) {
        context->rc_max_rate = spec->bitrate;
        context->rc_buffer_size = (int)FFMIN(2LL * spec->bitrate, INT_MAX);
    }
    if (codec->id == AV_CODEC_ID_VP8 && !has_bitrate)
        context->bit_rate = 100000000; /* VP8 has no pure constant quality, only a cap. */

    if (spec->preset && !has_option(context, "preset"))
        return fl_fail(err, FL_ERR_USAGE, "%s has no presets; leave the preset out", codec->name);
    if (spec->preset && !translate_preset(codec, spec->preset))
        return fl_fail(err, FL_ERR_USAGE,
                       "%s has no preset '%.60s'; use ultrafast, veryfast, medium, slow or the like",
                       codec->name, spec->preset);
    if (spec->preset)
        FL_TRY(fl_av_check_memory(av_dict_set(options, "preset", translate_preset(codec, spec->preset), 0),
                                  err));
    FL_TRY(fl_av_add_pairs(options, &spec->codec_options, err));
    /* x265 prints past libav's log. */
    return fl_is_x265(codec) ? fl_av_prefix_x265(options, "log-level=none:", err) : FL_OK;
}
