#include "media/colour_extras.h"

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>

#include "base/log.h"
#include "media/pixel_format.h"

static const struct {
    enum AVFrameSideDataType in_frame;
    enum AVPacketSideDataType in_track;
} kinds[] = {
    { AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE },
    { AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA },
    { AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL },
};

static bool add(AVFrame *frame, enum AVFrameSideDataType type, const uint8_t *data, size_t size)
{
    AVFrameSideData *added = data ? av_frame_new_side_data(frame, type, size) : NULL;
    if (added)
        memcpy(added->data, data, size);
    return added || !data;
}

AVFrame *fl_extras_collect(const AVStream *track, const AVFrame *first)
{
    AVFrame *extras = av_frame_alloc();
    for (int i = 0; extras && i < FL_COUNT(kinds); i++) {
        const AVFrameSideData *own = av_frame_get_side_data(first, kinds[i].in_frame);
        size_t size = own ? own->size : 0;
        const uint8_t *data = own ? own->data : fl_av_side_data(track, kinds[i].in_track, &size);
        if (!add(extras, kinds[i].in_frame, data, size))
            av_frame_free(&extras);
    }
    return extras;
}

/* A profile's header names the kind of samples that it is for. */
static bool keeps_profile(const AVFrameSideData *profile, const fl_format *format, const AVCodec *codec,
                          const fl_target *target, const char *name)
{
    const bool suits =
        profile->size >= 20 && memcmp(profile->data + 16, format->model == FL_GRAY ? "GRAY" : "RGB ", 4) == 0;
    const bool is_held = av_match_name(codec->name, "png,apng,mjpeg") ||
                         (target->kind == FL_TARGET_FILE && av_match_name(target->muxer->name, "mp4,mov"));
    if (!suits || !is_held)
        fl_log(FL_LOG_WARNING, name, "the ICC profile is lost, since %s; colours may look different",
               suits ? "only PNG, JPEG, MP4 and MOV keep one"
                     : "it is for another kind of colour than the result has");
    return suits && is_held;
}

static void warn_of_lost_tags(const fl_format *format, const AVCodec *codec, const fl_target *target,
                              const char *name)
{
    const bool is_wide = format->primaries == AVCOL_PRI_BT2020 || format->primaries == AVCOL_PRI_SMPTE431 ||
                         format->primaries == AVCOL_PRI_SMPTE432;
    const bool holds_tags = av_match_name(avcodec_get_name(codec->id), "h264,hevc,av1,mpeg2video,prores") ||
                            av_match_name(target->muxer->name, "matroska,webm,mp4,mov,null");
    if ((fl_format_is_hdr(format) || is_wide) && !holds_tags)
        fl_log(FL_LOG_WARNING, name,
               "the result cannot be tagged as %s, so it will look pale; .mkv and .mp4 can",
               fl_format_is_hdr(format) ? "HDR" : "wide in gamut");
}

AVFrame *fl_extras_select(const AVFrame *extras, const fl_format *format, const AVCodec *codec,
                          const fl_target *target, const char *name)
{
    AVFrame *selected = av_frame_alloc();
    warn_of_lost_tags(format, codec, target, name);
    for (int i = 0; selected && extras && i < extras->nb_side_data; i++) {
        const AVFrameSideData *extra = extras->side_data[i];
        const bool is_kept = extra->type == AV_FRAME_DATA_ICC_PROFILE
                                 ? keeps_profile(extra, format, codec, target, name)
                                 : fl_format_is_hdr(format);
        if (is_kept && !add(selected, extra->type, extra->data, extra->size))
            av_frame_free(&selected);
    }
    return selected;
}

bool fl_extras_attach(AVFrame *frame, const AVFrame *extras)
{
    for (int i = 0; i < extras->nb_side_data; i++)
        if (!add(frame, extras->side_data[i]->type, extras->side_data[i]->data, extras->side_data[i]->size))
            return false;
    return true;
}

bool fl_extras_describe_track(AVStream *track, const AVFrame *extras)
{
    for (int i = 0; i < FL_COUNT(kinds); i++) {
        const AVFrameSideData *extra = av_frame_get_side_data(extras, kinds[i].in_frame);
        if (extra && !fl_av_set_side_data(track, kinds[i].in_track, extra->data, extra->size))
            return false;
    }
    return true;
}

bool fl_extras_copy_track(AVStream *to, const AVStream *from)
{
    for (int i = 0; i < FL_COUNT(kinds); i++) {
        size_t size;
        const uint8_t *data = fl_av_side_data(from, kinds[i].in_track, &size);
        if (!fl_av_set_side_data(to, kinds[i].in_track, data, size))
            return false;
    }
    return true;
}

static long long in_units(AVRational value, int units)
{
    return value.den ? av_rescale(value.num, units, value.den) : 0;
}

fl_status fl_extras_tell_x265(AVDictionary **options, const AVFrame *extras, fl_error *err)
{
    const AVFrameSideData *display = av_frame_get_side_data(extras, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA),
                          *light = av_frame_get_side_data(extras, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    const AVMasteringDisplayMetadata *mastered = display ? (const void *)display->data : NULL;
    const AVContentLightMetadata *levels = light ? (const void *)light->data : NULL;
    fl_error text = { "" };
    if (mastered && mastered->has_primaries && mastered->has_luminance) {
        const AVRational *points[] = { mastered->display_primaries[1], mastered->display_primaries[2],
                                       mastered->display_primaries[0], mastered->white_point };
        static const char *const names[] = { "master-display=G", "B", "R", "WP" };
        for (int i = 0; i < FL_COUNT(names); i++)
            fl_error_append(&text, "%s(%lld,%lld)", names[i], in_units(points[i][0], 50000),
                            in_units(points[i][1], 50000));
        fl_error_append(&text, "L(%lld,%lld):", in_units(mastered->max_luminance, 10000),
                        in_units(mastered->min_luminance, 10000));
    }
    if (levels)
        fl_error_append(&text, "max-cll=%u,%u:", levels->MaxCLL, levels->MaxFALL);
    return fl_av_prefix_x265(options, text.text, err);
}
