#include "media/encoder.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <stdlib.h>

#include "backend/parallel.h"
#include "base/log.h"
#include "media/colour_extras.h"
#include "media/encoder_format.h"
#include "media/encoder_settings.h"
#include "media/pixel_format.h"

enum {
    REMEMBERED_FRAMES = 512, /* More than any encoder holds back. */
    MAX_FRAME_THREADS = 16,
};

/* What encoders drop. Without its last duration, a file comes out a frame short. */
typedef struct {
    int64_t pts, duration;
    bool follows_motion;
} frame_note;

struct fl_encoder {
    fl_encoder_request request;
    fl_encoder_info info;
    fl_encoder_format chosen;
    AVCodecContext *context;
    AVFrame *extras;
    struct SwsContext *converter;
    frame_note sent[REMEMBERED_FRAMES];
    int64_t sent_count;
};

static void describe_pictures(AVCodecContext *context, const fl_encoder *encoder)
{
    const fl_encoder_request *request = &encoder->request;
    const fl_format *format = &encoder->chosen.format;
    context->width = format->width;
    context->height = format->height;
    context->pix_fmt = encoder->chosen.encoded;
    context->color_range = format->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    context->colorspace = format->matrix;
    context->color_primaries = format->primaries;
    context->color_trc = format->transfer;
    context->chroma_sample_location = (enum AVChromaLocation)format->siting;
    context->field_order = AV_FIELD_PROGRESSIVE;
    if (format->pixel_shape.num > 0)
        context->sample_aspect_ratio = fl_av_ratio(format->pixel_shape);

    const bool counts_frames =
        request->target->fixed_rate || av_match_name(context->codec->name, "mpeg1video,mpeg2video,mpeg4");
    context->framerate = fl_av_ratio(request->frame_rate);
    context->time_base = counts_frames ? av_inv_q(context->framerate) : fl_av_ratio(request->time_base);
}

/* x264 and x265 only warn of a parameter that they do not know. */
static fl_status check_opened(const AVCodec *codec, int code, const fl_encoding_spec *spec, fl_error *err)
{
    const char *complaint = fl_av_complaint(false);
    const bool ignored_option =
        complaint && (strstr(complaint, "Error parsing option") || strstr(complaint, "Unknown option") ||
                      strstr(complaint, "Invalid value"));
    if (code >= 0 && !ignored_option)
        return FL_OK;
    const bool users_doing = spec->preset || spec->codec_options.count;
    return fl_fail(err, users_doing && !fl_is_nvenc(codec) ? FL_ERR_USAGE : FL_ERR_IO,
                   "cannot start %s: %s; %s", codec->name, code >= 0 ? complaint : fl_av_reason(code).text,
                   users_doing ? "check the preset and codec options" : "try another codec");
}

/* Live encoders split each frame among their threads. Where many cameras keep the cores busy anyway, more
 * slices than real time needs only cost bits and waiting. Alone, wrapped libraries count the cores
 * themselves. */
static int count_threads(const fl_encoder_request *request, const AVCodecContext *context)
{
    const double pixels_a_thread = 25e6; /* In a second. */
    const int cores = fl_min(fl_core_count(), MAX_FRAME_THREADS);
    if (fl_target_takes_one_frame(request->target))
        return 1;
    if (!request->is_live || request->pipelines <= 1)
        return context->codec->wrapper_name ? 0 : cores;
    const double needed =
        (double)context->width * context->height * av_q2d(context->framerate) / pixels_a_thread;
    return (int)fmin(fmax(ceil(needed), fl_divide_up(fl_core_count(), request->pipelines)), cores);
}

static fl_status open_codec(fl_encoder *encoder, const AVCodec *codec, fl_error *err)
{
    const fl_encoder_request *request = &encoder->request;
    FL_TRY(fl_encoder_format_choose(&encoder->chosen, &request->filtered, codec, request->target,
                                    request->spec->pixel_format, err));
    avcodec_free_context(&encoder->context);
    AVCodecContext *context = encoder->context = avcodec_alloc_context3(codec);
    if (!context)
        return fl_fail_memory(err);
    describe_pictures(context, encoder);
    context->thread_count = count_threads(request, context);
    if (request->target->global_header)
        context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    /* Without our context NVENC makes its own, so a failure here costs only memory. */
    if (fl_is_nvenc(codec) && fl_backend_describe(request->backend)->kind == FL_BACKEND_CUDA &&
        fl_av_cuda_device(&context->hw_device_ctx, request->backend, NULL) < 0)
        fl_log(FL_LOG_DEBUG, request->name, "NVENC cannot share the CUDA context");

    AVDictionary *options = NULL;
    fl_status status = fl_encoder_settings_apply(context, &options, request->spec, request->is_live, err);
    if (status == FL_OK && fl_is_x265(codec) && request->colour_extras &&
        fl_format_is_hdr(&encoder->chosen.format))
        status = fl_extras_tell_x265(&options, request->colour_extras, err);
    fl_av_forget();
    if (status == FL_OK)
        status = check_opened(codec, avcodec_open2(context, codec, &options), request->spec, err);
    if (status == FL_OK)
        status = fl_av_check_consumed(options, &request->spec->codec_options, codec->name, err);
    av_dict_free(&options);
    return status;
}

static fl_status open_first_that_opens(fl_encoder *encoder, fl_error *err)
{
    const fl_encoder_request *request = &encoder->request;
    const bool on_gpu = fl_backend_describe(request->backend)->kind == FL_BACKEND_CUDA;
    const AVCodec *const *codec = request->target->encoders;
    if (fl_is_nvenc(*codec) && codec[1]) {
        if (on_gpu && open_codec(encoder, *codec, err) == FL_OK)
            return FL_OK;
        if (on_gpu)
            fl_log(FL_LOG_DEBUG, request->name, "encoding in software: %s", err->text);
        codec++;
    }
    const fl_status status = open_codec(encoder, *codec, err);
    /* The first software encoder's complaint is the one that the user can act on. */
    fl_error later;
    while (status == FL_ERR_IO && *++codec)
        if (open_codec(encoder, *codec, &later) == FL_OK)
            return FL_OK;
    return status;
}

fl_status fl_encoder_forecast(fl_format *format, const fl_output_spec *spec, const fl_format *filtered,
                              fl_error *err)
{
    fl_target target;
    fl_encoder_format chosen;
    FL_TRY(fl_target_resolve(&target, spec, err));
    FL_TRY(fl_encoder_format_choose(&chosen, filtered, target.encoders[0], &target,
                                    spec->encoding.pixel_format, err));
    *format = chosen.format;
    return FL_OK;
}

fl_status fl_encoder_open(fl_encoder **out, const fl_encoder_request *request, fl_error *err)
{
    fl_encoder *encoder = calloc(1, sizeof *encoder);
    if (!encoder)
        return fl_fail_memory(err);
    encoder->request = *request;
    fl_status status = request->target->muxer
                           ? open_first_that_opens(encoder, err)
                           : fl_encoder_format_choose(&encoder->chosen, &request->filtered, NULL,
                                                      request->target, request->spec->pixel_format, err);
    if (status == FL_OK && encoder->context) {
        encoder->extras = fl_extras_select(request->colour_extras, &encoder->chosen.format,
                                           encoder->context->codec, request->target, request->name);
        status = encoder->extras ? FL_OK : fl_fail_memory(err);
    }
    if (status != FL_OK) {
        fl_encoder_close(encoder);
        return status;
    }

    const AVCodecContext *context = encoder->context;
    encoder->info = (fl_encoder_info){
        .name = "none", .format = encoder->chosen.format, .context = context, .colour_extras = encoder->extras
    };
    if (context) {
        encoder->info.name = context->codec->name;
        encoder->info.frames_kept =
            2 + (context->codec->wrapper_name ? 0 : context->thread_count + context->max_b_frames);
        encoder->info.packets_hold_frames = context->codec_id == AV_CODEC_ID_WRAPPED_AVFRAME;
    }
    if (request->filtered.has_alpha && !encoder->info.format.has_alpha && !request->spec->pixel_format)
        fl_log(FL_LOG_WARNING, request->name,
               "%s cannot hold transparency, so the picture is laid over black", encoder->info.name);
    *out = encoder;
    return FL_OK;
}

void fl_encoder_close(fl_encoder *encoder)
{
    if (!encoder)
        return;
    avcodec_free_context(&encoder->context);
    av_frame_free(&encoder->extras);
    sws_freeContext(encoder->converter);
    free(encoder);
}

const fl_encoder_info *fl_encoder_describe(const fl_encoder *encoder)
{
    return &encoder->info;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libav fixes the type.
static void free_frame(void *frame, uint8_t *data)
{
    (void)data;
    fl_frame_free(frame);
}

/* libav frees the frame when it is done with it, whenever and on whichever thread that is. */
static AVFrame *lend(const fl_encoder *encoder, fl_frame *frame)
{
    AVFrame *lent = av_frame_alloc();
    if (lent)
        lent->buf[0] =
            av_buffer_create(frame->buffer->block.data, frame->buffer->block.bytes, free_frame, frame, 0);
    if (!lent || !lent->buf[0]) {
        av_frame_free(&lent);
        fl_frame_free(frame);
        return NULL;
    }
    fl_point_at_picture(lent, &frame->picture, encoder->chosen.packed);
    return lent;
}

static fl_status convert_on_host(fl_encoder *encoder, AVFrame **frame, fl_error *err)
{
    AVFrame *converted = av_frame_alloc();
    if (converted) {
        converted->format = encoder->chosen.encoded;
        converted->width = (*frame)->width;
        converted->height = (*frame)->height;
    }
    const fl_status status = converted && av_frame_get_buffer(converted, 0) >= 0
                                 ? fl_convert_on_host(&encoder->converter, converted, *frame, err)
                                 : fl_fail_memory(err);
    encoder->info.host_copies++;
    av_frame_free(frame);
    *frame = converted;
    return status;
}

static int64_t remember(fl_encoder *encoder, const fl_frame *frame)
{
    const AVRational from = fl_av_ratio(encoder->request.time_base), to = encoder->context->time_base;
    int64_t pts = av_rescale_q(frame->pts, from, to);
    if (encoder->sent_count > 0)
        pts = FFMAX(pts, encoder->sent[(encoder->sent_count - 1) % REMEMBERED_FRAMES].pts + 1);
    encoder->sent[encoder->sent_count++ % REMEMBERED_FRAMES] =
        (frame_note){ pts, FFMAX(av_rescale_q(frame->duration, from, to), 1), frame->follows_motion };
    return pts;
}

static frame_note recall(const fl_encoder *encoder, int64_t pts)
{
    for (int64_t i = encoder->sent_count - 1; i >= 0 && i >= encoder->sent_count - REMEMBERED_FRAMES; i--)
        if (encoder->sent[i % REMEMBERED_FRAMES].pts == pts)
            return encoder->sent[i % REMEMBERED_FRAMES];
    return (frame_note){ 0 };
}

static void tag(AVFrame *frame, const AVCodecContext *context)
{
    frame->color_range = context->color_range;
    frame->colorspace = context->colorspace;
    frame->color_primaries = context->color_primaries;
    frame->color_trc = context->color_trc;
    frame->chroma_location = context->chroma_sample_location;
    frame->sample_aspect_ratio = context->sample_aspect_ratio;
    frame->quality = context->global_quality;
}

static fl_status check_encoded(const fl_encoder *encoder, int code, fl_error *err)
{
    return code >= 0 ? FL_OK
                     : fl_fail(err, FL_ERR_IO, "%s failed: %s", encoder->info.name, fl_av_reason(code).text);
}

fl_status fl_encoder_send(fl_encoder *encoder, fl_frame *frame, bool as_keyframe, fl_error *err)
{
    fl_av_forget();
    if (!frame)
        return check_encoded(encoder, avcodec_send_frame(encoder->context, NULL), err);

    const int64_t pts = remember(encoder, frame);
    AVFrame *lent = lend(encoder, frame);
    fl_status status = lent ? FL_OK : fl_fail_memory(err);
    if (status == FL_OK && encoder->chosen.packed != encoder->chosen.encoded)
        status = convert_on_host(encoder, &lent, err);
    if (status == FL_OK && !fl_extras_attach(lent, encoder->extras))
        status = fl_fail_memory(err);
    if (status == FL_OK) {
        lent->pts = pts;
        lent->pict_type = as_keyframe ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
        tag(lent, encoder->context);
        status = check_encoded(encoder, avcodec_send_frame(encoder->context, lent), err);
    }
    av_frame_free(&lent);
    return status;
}

fl_status fl_encoder_receive(fl_encoder *encoder, fl_packet **packet, fl_error *err)
{
    *packet = av_packet_alloc();
    const int code = *packet ? avcodec_receive_packet(encoder->context, *packet) : AVERROR(ENOMEM);
    if (code < 0) {
        av_packet_free(packet);
        return code == AVERROR(EAGAIN) || code == AVERROR_EOF ? FL_END : check_encoded(encoder, code, err);
    }
    (*packet)->stream_index = FL_ENCODED_TRACK;
    (*packet)->time_base = encoder->context->time_base;
    const frame_note note = recall(encoder, (*packet)->pts);
    (*packet)->duration = note.duration;
    (*packet)->opaque = note.follows_motion ? encoder : NULL; /* Only ever compared with NULL. */
    return FL_OK;
}

fl_ratio fl_frame_rate_of(double fps)
{
    const int whole = (int)ceil(fps);
    if (whole % 6 == 0 && fabs(fps - whole / 1.001) < 0.005)
        return (fl_ratio){ 1000 * whole, 1001 };
    const AVRational rate = av_d2q(fps, 60000);
    return (fl_ratio){ rate.num, rate.den };
}
