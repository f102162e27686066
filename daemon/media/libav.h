/* libav's headers, the shims between its versions, and helpers around it. Private to this folder. */
#pragma once

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

#include "backend/backend.h"
#include "base/option.h"
#include "common/filter.h"

/* A codec context's `opaque`, if it has one, starts with an atomic_long, in which its complaints of damage
 * are counted. */

/* Forgets what libav has complained of on this thread. */
void fl_av_forget(void);
/* Its first warning or error since, or NULL; `errors_only` leaves warnings out. */
const char *fl_av_complaint(bool errors_only);
/* That complaint, which says more than an error code does, or else the code's text. */
fl_phrase fl_av_reason(int code);

/* For the code of a call that can fail only for lack of memory. */
FL_MUST_USE fl_status fl_av_check_memory(int code, fl_error *err);

/* Unless the user has set it. */
FL_MUST_USE fl_status fl_av_set_default(AVDictionary **options, const char *key, const char *value,
                                        fl_error *err);
/* Puts text in front of x265's parameters, where the user's then override it. */
FL_MUST_USE fl_status fl_av_prefix_x265(AVDictionary **options, const char *text, fl_error *err);
FL_MUST_USE fl_status fl_av_add_pairs(AVDictionary **options, const fl_texts *pairs, fl_error *err);
/* Fails if one of the user's `pairs` is still among the options that libav has handed back. */
FL_MUST_USE fl_status fl_av_check_consumed(const AVDictionary *left, const fl_texts *pairs,
                                           const char *consumer, fl_error *err);

/* A libav device on our own CUDA context. NVDEC orders its work on `stream`, which may be NULL for an
 * encoder. */
FL_MUST_USE int fl_av_cuda_device(AVBufferRef **out, fl_backend *backend, fl_stream *stream);

static inline AVRational fl_av_ratio(fl_ratio ratio)
{
    return (AVRational){ ratio.num, ratio.den };
}

/* 0 for what is no frame rate: streams often declare their clock's rate instead. */
static inline fl_ratio fl_av_plausible_rate(AVRational rate)
{
    const bool is_plausible = rate.num > 0 && rate.den > 0 && av_q2d(rate) <= 240;
    return is_plausible ? (fl_ratio){ rate.num, rate.den } : (fl_ratio){ 0, 1 };
}

static inline enum AVSampleFormat fl_av_first_sample_format(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_SAMPLE_FORMAT, 0, &formats, NULL);
    return formats ? *(const enum AVSampleFormat *)formats : AV_SAMPLE_FMT_S16;
#else
    return codec->sample_fmts ? codec->sample_fmts[0] : AV_SAMPLE_FMT_S16;
#endif
}

/* What a callback that takes written bytes is given. */
#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t fl_av_written;
#else
typedef uint8_t fl_av_written;
#endif

/* Gives what a muxer writes to a callback; `seek` may be NULL. NULL if memory ran out. */
AVIOContext *fl_av_io_create(void *opaque, int (*write)(void *, fl_av_written *, int),
                             int64_t (*seek)(void *, int64_t, int));
/* For any context from avio_alloc_context, with its buffer. Takes NULL too. */
void fl_av_io_free(AVIOContext **io);

static inline int64_t fl_av_frame_duration(const AVFrame *frame)
{
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 30, 100)
    return frame->duration;
#else
    return frame->pkt_duration;
#endif
}

static inline fl_field_order fl_av_field_order(const AVFrame *frame)
{
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(58, 7, 100)
    const bool is_interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED,
               is_top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const bool is_interlaced = frame->interlaced_frame, is_top_first = frame->top_field_first;
#endif
    return !is_interlaced ? FL_PROGRESSIVE : is_top_first ? FL_TOP_FIRST : FL_BOTTOM_FIRST;
}

/* Ends with AV_PIX_FMT_NONE; NULL if the encoder takes any. */
static inline const enum AVPixelFormat *fl_av_pixel_formats(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats = NULL;
    avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL);
    return formats;
#else
    return codec->pix_fmts;
#endif
}

/* Otherwise the decoder's threads take turns to allocate, and hold more frames. */
static inline void fl_av_allow_threaded_allocator(AVCodecContext *context)
{
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    context->thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#else
    (void)context;
#endif
}

/* NULL if the track has none. */
static inline const uint8_t *fl_av_side_data(const AVStream *track, enum AVPacketSideDataType type,
                                             size_t *size)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    const AVPacketSideData *found =
        av_packet_side_data_get(track->codecpar->coded_side_data, track->codecpar->nb_coded_side_data, type);
    *size = found ? found->size : 0;
    return found ? found->data : NULL;
#else
    return av_stream_get_side_data(track, type, size);
#endif
}

/* Does nothing for NULL. False if memory ran out. */
static inline bool fl_av_set_side_data(AVStream *track, enum AVPacketSideDataType type, const uint8_t *data,
                                       size_t size)
{
    if (!data)
        return true;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    AVPacketSideData *added = av_packet_side_data_new(&track->codecpar->coded_side_data,
                                                      &track->codecpar->nb_coded_side_data, type, size, 0);
    uint8_t *copy = added ? added->data : NULL;
#else
    uint8_t *copy = av_stream_new_side_data(track, type, size);
#endif
    if (copy)
        memcpy(copy, data, size);
    return copy != NULL;
}
