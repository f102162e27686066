#include "media/decoder.h"

#include <stdlib.h>

#include "backend/parallel.h"
#include "base/log.h"
#include "media/colour_extras.h"
#include "media/decoder_choice.h"
#include "media/intake.h"
#include "media/orientation.h"

enum {
    MAX_THREADS = 16,
    MAX_FEED_THREADS = 4,
    ONE_CORE_PIXELS = 2048 * 1536, /* What one core decodes in real time, with room to spare. */
    MAX_REPLAYED_PACKETS = 1000,
    SPARE_SURFACES =
        4, /* That libav adds by itself for frames that are handed on. Each costs two pictures. */
    ASSUMED_REFERENCES = 8, /* Only H.264's decoder tells how many frames it predicts from. */
};

struct fl_decoder {
    atomic_long complaints; /* First, where the log finds it. */
    fl_decoder_request request;
    AVCodecContext *context;
    fl_intake intake;
    bool uses_nvdec;
    bool nvdec_refused; /* By the stream's latest parameters. */
    bool has_given_frame;
    /* Until NVDEC has given a frame, packets are kept, so that software can start again from the first. */
    AVPacket *packets[MAX_REPLAYED_PACKETS];
    int packet_count, packets_sent;
    int offered_width, offered_height; /* To NVDEC; some decoders forget them when it refuses. */
    fl_decoder_faults faults;
    AVFrame *extras;
    int orientation; /* The latest that was stated: a stream may state it only with its keyframes. */
};

static int get_buffer(AVCodecContext *context, AVFrame *frame, int flags)
{
    return fl_intake_get_buffer(&((fl_decoder *)context->opaque)->intake, context, frame, flags);
}

/* libav calls this again, without CUDA on offer, if NVDEC turns the stream down. */
static enum AVPixelFormat choose_nvdec(AVCodecContext *context, const enum AVPixelFormat *offered)
{
    fl_decoder *decoder = context->opaque;
    decoder->nvdec_refused = false;
    decoder->offered_width = context->width;
    decoder->offered_height = context->height;
    /* At an odd height libav looks for the chroma one row too early in NVDEC's surface. */
    const bool is_even = (context->coded_width | context->coded_height) % 2 == 0;
    for (const enum AVPixelFormat *format = offered; is_even && *format != AV_PIX_FMT_NONE; format++)
        if (*format == AV_PIX_FMT_CUDA)
            return *format;
    decoder->nvdec_refused = true;
    /* At the start, opening the software decoder anew gives it threads. Later, the references must stay. */
    for (; decoder->has_given_frame && *offered != AV_PIX_FMT_NONE; offered++)
        if (!(av_pix_fmt_desc_get(*offered)->flags & AV_PIX_FMT_FLAG_HWACCEL))
            return *offered;
    return AV_PIX_FMT_NONE;
}

static fl_status open_context(fl_decoder *decoder, const AVCodec *codec, AVBufferRef *cuda_device,
                              fl_error *err)
{
    const fl_decoder_request *request = &decoder->request;
    avcodec_free_context(&decoder->context);
    AVCodecContext *context = decoder->context = avcodec_alloc_context3(codec);
    if (!context || avcodec_parameters_to_context(context, request->track->codecpar) < 0) {
        av_buffer_unref(&cuda_device);
        return fl_fail_memory(err);
    }
    context->opaque = decoder;
    context->pkt_timebase = request->track->time_base;
    context->flags |= AV_CODEC_FLAG_UNALIGNED; /* Or a crop on the left is ignored. */
    context->get_buffer2 = get_buffer;
    fl_av_allow_threaded_allocator(context);
    decoder->uses_nvdec = cuda_device != NULL;
    request->info->decoder = decoder->uses_nvdec ? "nvdec" : "software";
    if (decoder->uses_nvdec) {
        context->hw_device_ctx = cuda_device;
        context->get_format = choose_nvdec;
        context->extra_hw_frames = fl_max(request->setup.frames_held - SPARE_SURFACES, 0);
    } else if (request->is_feed && !request->info->is_stored) {
        /* Each thread holds a frame back. */
        context->thread_count = (int64_t)context->width * context->height > ONE_CORE_PIXELS
                                    ? fl_min(fl_core_count(), MAX_FEED_THREADS)
                                    : 1;
    } else if (!request->info->is_still && !request->is_one_of_several && fl_core_count() > 1) {
        context->thread_count = fl_min(fl_core_count() + 1, MAX_THREADS);
    }

    AVDictionary *options = NULL;
    fl_av_forget();
    int code = av_dict_copy(&options, request->options, 0);
    if (code >= 0)
        code = avcodec_open2(context, codec, &options);
    const fl_status status =
        code < 0
            ? fl_fail(err, FL_ERR_IO, "cannot start the %s decoder: %s", codec->name, fl_av_reason(code).text)
            : fl_av_check_consumed(options, &request->spec->options, "the input", err);
    av_dict_free(&options);
    return status;
}

static fl_status open_software(fl_decoder *decoder, fl_error *err)
{
    const AVCodec *codec = fl_choose_software_codec(decoder->request.track);
    if (!codec)
        return fl_fail(err, FL_ERR_IO,
                       "this FFmpeg has no decoder for the %s video in '%s'; install a fuller one",
                       decoder->request.info->codec, decoder->request.spec->url);
    return open_context(decoder, codec, NULL, err);
}

/* FL_ERR_DEVICE gives a reason to use software instead. */
static fl_status open_nvdec(fl_decoder *decoder, fl_error *err)
{
    const fl_decoder_request *request = &decoder->request;
    const AVCodec *codec;
    FL_TRY(fl_choose_nvdec_codec(request, &codec, err));
    AVBufferRef *device;
    fl_av_forget();
    const int code = fl_av_cuda_device(&device, request->setup.backend, request->setup.upload);
    if (code < 0)
        return fl_fail(err, FL_ERR_DEVICE, "FFmpeg cannot use the GPU: %s", fl_av_reason(code).text);
    return open_context(decoder, codec, device, err);
}

/* `err` holds the reason. */
static fl_status note_fallback(fl_decoder *decoder, fl_error *err)
{
    const fl_decoder_request *request = &decoder->request;
    if (request->spec->decoder == FL_DECODER_NVDEC) {
        fl_error_prefix(err, "cannot decode '%s' with NVDEC: ", request->spec->url);
        fl_error_append(err, "; use the auto or software decoder");
        return FL_ERR_DEVICE;
    }
    request->info->decoder = "software";
    request->info->decoder_reason = *err;
    fl_log(request->info->is_still ? FL_LOG_DEBUG : FL_LOG_INFO, request->setup.name,
           "decoding in software: %s", err->text);
    return FL_OK;
}

static fl_status fall_back(fl_decoder *decoder, fl_error *err)
{
    FL_TRY(note_fallback(decoder, err));
    decoder->packets_sent = 0;
    decoder->nvdec_refused = false;
    decoder->faults = (fl_decoder_faults){ 0 };
    decoder->complaints = 0;
    return open_software(decoder, err);
}

fl_status fl_decoder_open(fl_decoder **out, const fl_decoder_request *request, fl_error *err)
{
    fl_decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder)
        return fl_fail_memory(err);
    decoder->request = *request;
    decoder->orientation = fl_orientation_of_track(request->track);
    decoder->intake = (fl_intake){ .setup = &decoder->request.setup, .info = request->info };

    const bool wants_nvdec = fl_backend_describe(request->setup.backend)->kind == FL_BACKEND_CUDA &&
                             request->spec->decoder != FL_DECODER_SOFTWARE;
    fl_status status = wants_nvdec ? open_nvdec(decoder, err) : open_software(decoder, err);
    if (status == FL_ERR_DEVICE)
        status = fall_back(decoder, err);
    if (status == FL_OK)
        *out = decoder;
    else
        fl_decoder_close(decoder);
    return status;
}

static void drop_packets(fl_decoder *decoder)
{
    for (int i = 0; i < decoder->packet_count; i++)
        av_packet_free(&decoder->packets[i]);
    decoder->packet_count = decoder->packets_sent = 0;
}

void fl_decoder_close(fl_decoder *decoder)
{
    if (!decoder)
        return;
    drop_packets(decoder);
    avcodec_free_context(&decoder->context);
    av_frame_free(&decoder->extras);
    fl_intake_free(&decoder->intake);
    free(decoder);
}

void fl_decoder_send(fl_decoder *decoder, AVPacket *packet)
{
    if (packet && !decoder->orientation)
        decoder->orientation =
            fl_orientation_of_file(decoder->context->codec_id, packet->data, (size_t)packet->size);
    if (!decoder->uses_nvdec || decoder->has_given_frame || decoder->packet_count == MAX_REPLAYED_PACKETS)
        drop_packets(decoder);
    decoder->packets[decoder->packet_count++] = packet;
}

void fl_decoder_restart(fl_decoder *decoder)
{
    drop_packets(decoder);
    avcodec_flush_buffers(decoder->context);
}

static void note_fault(fl_decoder *decoder, int code)
{
    if (decoder->faults.count++ == 0)
        decoder->faults.first = fl_av_reason(code);
}

/* 0 with a frame, AVERROR(EAGAIN) for more packets, AVERROR_EOF, or a fault. */
static int decode(fl_decoder *decoder, AVFrame *frame)
{
    int code;
    fl_av_forget();
    while ((code = avcodec_receive_frame(decoder->context, frame)) == AVERROR(EAGAIN) &&
           decoder->packets_sent < decoder->packet_count) {
        code = avcodec_send_packet(decoder->context, decoder->packets[decoder->packets_sent++]);
        if (code < 0)
            break;
    }
    return code;
}

/* Whether NVDEC has turned out not to suit the stream; `reason` then says why. */
static bool nvdec_fails(const fl_decoder *decoder, int code, const AVFrame *frame, fl_error *reason)
{
    const AVCodecContext *context = decoder->context;
    /* A decoder that has forgotten its size complains only of that. */
    const char *pixels = av_get_pix_fmt_name(context->sw_pix_fmt),
               *complaint = context->width ? fl_av_complaint(true) : NULL;
    if (decoder->nvdec_refused)
        fl_error_set(reason, "NVDEC does not take %s %s at %dx%d%s%s", decoder->request.info->codec,
                     pixels ? pixels : "video", decoder->offered_width, decoder->offered_height,
                     complaint ? ": " : "", complaint ? complaint : "");
    else if (code == 0 && frame->crop_left)
        fl_error_set(reason, "the picture is cropped on the left");
    else if (code == AVERROR_EXTERNAL || code == AVERROR(ENOMEM))
        fl_error_set(reason, "NVDEC failed: %s", fl_av_reason(code).text);
    else
        return false;
    return true;
}

/* After this the decoder is warm, and no frame has to wait for memory to be pinned. */
static fl_status fill_pool(fl_decoder *decoder, const fl_frame *first, fl_error *err)
{
    const AVCodecContext *context = decoder->context;
    const fl_decoder_request *request = &decoder->request;
    int count = request->setup.frames_held;
    if (request->info->is_still || first->on_device || (!first->buffer && !decoder->intake.pool_in_use))
        return FL_OK;
    if (!first->buffer)
        count += (context->codec_id == AV_CODEC_ID_H264 ? context->refs : ASSUMED_REFERENCES) +
                 context->has_b_frames + context->thread_count + 2;
    return fl_pool_fill(request->setup.pool, 0, count, err);
}

static fl_status hand_over(fl_decoder *decoder, AVFrame **decoded, fl_frame **frame, fl_error *err)
{
    if ((*decoded)->decode_error_flags || (*decoded)->flags & AV_FRAME_FLAG_CORRUPT)
        note_fault(decoder, AVERROR_INVALIDDATA);
    if (decoder->request.track->sample_aspect_ratio.num)
        (*decoded)->sample_aspect_ratio = decoder->request.track->sample_aspect_ratio;
    fl_source_info *info = decoder->request.info;
    if (!decoder->extras)
        info->colour_extras = decoder->extras = fl_extras_collect(decoder->request.track, *decoded);
    if (!decoder->extras)
        return fl_fail_memory(err);
    if (fl_orientation_of_frame(*decoded))
        decoder->orientation = fl_orientation_of_frame(*decoded);
    FL_TRY(fl_intake_frame(&decoder->intake, decoded, decoder->context->sw_pix_fmt, frame, err));
    (*frame)->picture.format.orientation = decoder->orientation;
    if (info->frame_rate.num == 0 && !info->lacks_times)
        info->frame_rate = fl_av_plausible_rate(decoder->context->framerate);
    const fl_status status = decoder->has_given_frame ? FL_OK : fill_pool(decoder, *frame, err);
    decoder->has_given_frame = true;
    if (status != FL_OK) {
        fl_frame_free(*frame);
        *frame = NULL;
    }
    return status;
}

static fl_status receive_into(fl_decoder *decoder, AVFrame **decoded, fl_frame **frame, fl_error *err)
{
    for (;;) {
        const int code = decode(decoder, *decoded);
        FL_TRY(fl_intake_check(&decoder->intake, err));
        if (decoder->uses_nvdec && nvdec_fails(decoder, code, *decoded, err)) {
            if (!decoder->has_given_frame) {
                av_frame_unref(*decoded);
                FL_TRY(fall_back(decoder, err));
                continue;
            }
            if (!decoder->nvdec_refused || decoder->context->codec_id == AV_CODEC_ID_AV1) {
                /* NVDEC may only be the first to notice a kernel's fault. */
                FL_TRY(fl_backend_check(decoder->request.setup.backend, err));
                fl_error_append(err, "; use the software decoder");
                return FL_ERR_DEVICE;
            }
            FL_TRY(note_fallback(decoder, err));
            decoder->uses_nvdec = false;
        }
        if (code == 0)
            return hand_over(decoder, decoded, frame, err);
        if (code == AVERROR(EAGAIN))
            return FL_OK;
        if (code == AVERROR_EOF)
            return FL_END;
        if (code == AVERROR(ENOMEM))
            return fl_fail_memory(err);
        note_fault(decoder, code);
    }
}

fl_status fl_decoder_receive(fl_decoder *decoder, fl_frame **frame, fl_error *err)
{
    *frame = NULL;
    AVFrame *decoded = av_frame_alloc();
    const fl_status status = decoded ? receive_into(decoder, &decoded, frame, err) : fl_fail_memory(err);
    av_frame_free(&decoded);
    return status;
}

fl_decoder_faults fl_decoder_count_faults(const fl_decoder *decoder)
{
    if (decoder->faults.count == 0 && decoder->complaints > 0)
        return (fl_decoder_faults){ 1, { "part of a picture is missing" } };
    return decoder->faults;
}
