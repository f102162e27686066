#include "media/layout.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <stdlib.h>

#include "media/colour_extras.h"

struct fl_layout {
    AVFormatContext *model; /* Never written. Its first track is the video. */
    int *numbers;           /* For each of its tracks, the number that its packets come with. */
};

/* Tags that describe the old encoding or container would be lies in the new one. */
static bool copy_tags(AVDictionary **to, const AVDictionary *from, bool encoded_anew)
{
    for (const AVDictionaryEntry *tag = NULL; (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        const bool is_stale =
            av_match_name(tag->key,
                          "encoder,rotate,alpha_mode,major_brand,minor_version,compatible_brands,duration") ||
            av_stristart(tag->key, "BPS", NULL) || av_stristart(tag->key, "NUMBER_OF_", NULL) ||
            av_stristart(tag->key, "_STATISTICS_", NULL);
        if (!(encoded_anew && is_stale) && av_dict_set(to, tag->key, tag->value, 0) < 0)
            return false;
    }
    return true;
}

static bool copy_chapters(AVFormatContext *output, const AVFormatContext *input, double start, double end)
{
    if (input->nb_chapters == 0)
        return true;
    output->chapters = av_calloc(input->nb_chapters, sizeof(AVChapter *));
    for (unsigned i = 0; i < input->nb_chapters; i++) {
        const AVChapter *from = input->chapters[i];
        const double unit = av_q2d(from->time_base);
        if ((double)from->end * unit <= start || (double)from->start * unit >= end)
            continue;
        AVChapter *chapter = output->chapters ? av_mallocz(sizeof *chapter) : NULL;
        if (!chapter)
            return false;
        output->chapters[output->nb_chapters++] = chapter;
        const int64_t origin = llround(start / unit);
        *chapter = (AVChapter){ .id = from->id,
                                .time_base = from->time_base,
                                .start = FFMAX(from->start - origin, 0),
                                .end = llround(fmin((double)from->end, end / unit)) - origin };
        if (!copy_tags(&chapter->metadata, from->metadata, false))
            return false;
    }
    return true;
}

static AVStream *copy_track(AVFormatContext *output, const AVStream *from,
                            const AVCodecParameters *parameters)
{
    AVStream *track = avformat_new_stream(output, NULL);
    if (!track || avcodec_parameters_copy(track->codecpar, parameters) < 0)
        return NULL;
    track->time_base = from->time_base;
    track->disposition = from->disposition;
    track->avg_frame_rate = from->avg_frame_rate;
    track->sample_aspect_ratio = from->sample_aspect_ratio;
    return copy_tags(&track->metadata, from->metadata, parameters->codec_id != from->codecpar->codec_id)
               ? track
               : NULL;
}

static bool add_video(AVFormatContext *model, const AVCodecContext *encoder)
{
    AVStream *video = avformat_new_stream(model, NULL);
    if (!video || avcodec_parameters_from_context(video->codecpar, encoder) < 0)
        return false;
    video->time_base = encoder->time_base;
    video->avg_frame_rate = encoder->framerate;
    video->sample_aspect_ratio = encoder->sample_aspect_ratio;
    /* Apple's players take HEVC only under this tag. */
    if (encoder->codec_id == AV_CODEC_ID_HEVC && av_match_name(model->oformat->name, "mp4,mov"))
        video->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    return true;
}

static fl_status carry_the_rest(fl_layout *layout, const fl_layout_request *request, fl_error *err)
{
    AVFormatContext *model = layout->model;
    const AVFormatContext *input = request->source->container;
    const AVStream *video = input->streams[request->source->video_track];
    const double origin = (double)FFMAX(input->start_time, 0) / AV_TIME_BASE;
    if (request->target->kind == FL_TARGET_FILE &&
        (!copy_tags(&model->metadata, input->metadata, true) ||
         !copy_tags(&model->streams[0]->metadata, video->metadata, true) ||
         !copy_chapters(model, input, origin + request->start, origin + request->end)))
        return fl_fail_memory(err);
    /* FLV has room for one track of sound. */
    const unsigned most = strcmp(model->oformat->name, "flv") == 0 ? 2 : UINT_MAX;
    for (int i = 0; i < (int)input->nb_streams && model->nb_streams < most; i++) {
        if (i == video->index)
            continue;
        fl_carried carried;
        FL_TRY(fl_tracks_choose(request->tracks, input, i, request->spec, request->target, &carried, err));
        if (carried.number < 0)
            continue;
        AVStream *track = copy_track(model, input->streams[i], carried.parameters);
        if (!track)
            return fl_fail_memory(err);
        track->codecpar->codec_tag = 0;
        layout->numbers[track->index] = carried.number;
    }
    return FL_OK;
}

static fl_status set_up(fl_layout *layout, const fl_layout_request *request, fl_error *err)
{
    const AVFormatContext *input = request->source->container;
    const AVOutputFormat *muxer = request->target->muxer;
    layout->numbers = calloc(input ? input->nb_streams + 1 : 1, sizeof *layout->numbers);
    if (!layout->numbers || avformat_alloc_output_context2(&layout->model, muxer, NULL, NULL) < 0 ||
        !add_video(layout->model, request->encoder->context) ||
        !fl_extras_describe_track(layout->model->streams[0], request->encoder->colour_extras))
        return fl_fail_memory(err);
    layout->numbers[0] = FL_ENCODED_TRACK;
    if (!input || request->target->is_picture || strcmp(muxer->name, "null") == 0)
        return FL_OK;
    return carry_the_rest(layout, request, err);
}

fl_status fl_layout_create(fl_layout **out, const fl_layout_request *request, fl_error *err)
{
    fl_layout *layout = calloc(1, sizeof *layout);
    const fl_status status = layout ? set_up(layout, request, err) : fl_fail_memory(err);
    if (status == FL_OK)
        *out = layout;
    else
        fl_layout_destroy(layout);
    return status;
}

void fl_layout_destroy(fl_layout *layout)
{
    if (!layout)
        return;
    avformat_free_context(layout->model);
    free(layout->numbers);
    free(layout);
}

int fl_layout_track_of(const fl_layout *layout, const fl_packet *packet)
{
    for (int i = 0; i < (int)layout->model->nb_streams; i++)
        if (layout->numbers[i] == packet->stream_index)
            return i;
    return -1;
}

AVFormatContext *fl_layout_instantiate(const fl_layout *layout)
{
    const AVFormatContext *model = layout->model;
    AVFormatContext *context;
    if (avformat_alloc_output_context2(&context, model->oformat, NULL, NULL) < 0)
        return NULL;
    bool is_whole =
        copy_tags(&context->metadata, model->metadata, false) && copy_chapters(context, model, 0, INFINITY);
    for (unsigned i = 0; is_whole && i < model->nb_streams; i++)
        is_whole = copy_track(context, model->streams[i], model->streams[i]->codecpar);
    if (is_whole && fl_extras_copy_track(context->streams[0], model->streams[0]))
        return context;
    avformat_free_context(context);
    return NULL;
}
