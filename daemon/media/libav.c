#include "media/libav.h"

#include <dlfcn.h>
#include <libavutil/avstring.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/log.h"
#include "media/media.h"

/* All that hwcontext_cuda.h wants of cuda.h, which a build without the toolkit lacks. */
#define CUDA_VERSION 11000
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
#include <libavutil/hwcontext_cuda.h>

static _Thread_local fl_phrase complaint;
static _Thread_local int complaint_level = AV_LOG_INFO;

static void take_log_line(void *object, int level, const char *format, va_list arguments)
{
    /* Some decoders patch over damage and only log it, from a thread of their own. */
    const AVClass *class = object ? *(const AVClass **)object : NULL;
    if (object && class == avcodec_get_class() && ((AVCodecContext *)object)->opaque &&
        (strstr(format, "concealing") || strstr(format, "error while decoding") ||
         strstr(format, "overread")))
        ++*(atomic_long *)((AVCodecContext *)object)->opaque;
    if (level > AV_LOG_WARNING)
        return;
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    line[strcspn(line, "\n")] = '\0';
    for (size_t length = strlen(line); length > 0 && strchr(". ", line[length - 1]); length--)
        line[length - 1] = '\0';
    if (!*line)
        return;
    const int rank = fl_max(level, AV_LOG_ERROR);
    if (rank < complaint_level) {
        complaint_level = rank;
        fl_make_printable(complaint.text, sizeof complaint.text, line);
    }
    fl_log(FL_LOG_DEBUG, class && class->item_name ? class->item_name(object) : "libav", "%s", line);
}

/* libsrt would print a line of its own at every retry. It is there only if this FFmpeg was built with it. */
static void silence_srt(void)
{
    enum { SRT_FATAL = 2 };
    void *set_level = dlsym(RTLD_DEFAULT, "srt_setloglevel");
    if (set_level)
        ((void (*)(int))set_level)(SRT_FATAL);
}

void fl_media_init(void)
{
    silence_srt();
    av_log_set_callback(take_log_line);
    setenv("SVT_LOG", "1", 0); /* SVT-AV1 prints past libav's log. */
}

const char *fl_media_version(void)
{
    return av_version_info();
}

void fl_av_forget(void)
{
    complaint_level = AV_LOG_INFO;
}

const char *fl_av_complaint(bool errors_only)
{
    return complaint_level <= (errors_only ? AV_LOG_ERROR : AV_LOG_WARNING) ? complaint.text : NULL;
}

fl_phrase fl_av_reason(int code)
{
    fl_phrase reason = complaint;
    static const char TOO_LARGE[] = "Picture size %dx%d is invalid";
    int width = 0, height = 0;
    // NOLINTNEXTLINE(cert-err34-c): the numbers are only shown.
    const int found = fl_av_complaint(true) ? sscanf(complaint.text, TOO_LARGE, &width, &height) : 0;
    if (found == 2 && width && height)
        snprintf(reason.text, sizeof reason.text,
                 "the picture is %dx%d; the limit is %d on a side, and some 268 million pixels", width,
                 height, FL_MAX_SIDE);
    if (!fl_av_complaint(true))
        av_strerror(code, reason.text, sizeof reason.text);
    return reason;
}

fl_status fl_av_check_memory(int code, fl_error *err)
{
    return code < 0 ? fl_fail_memory(err) : FL_OK;
}

fl_status fl_av_set_default(AVDictionary **options, const char *key, const char *value, fl_error *err)
{
    return fl_av_check_memory(av_dict_set(options, key, value, AV_DICT_DONT_OVERWRITE), err);
}

fl_status fl_av_prefix_x265(AVDictionary **options, const char *text, fl_error *err)
{
    const AVDictionaryEntry *given = av_dict_get(*options, "x265-params", NULL, 0);
    char *joined = av_asprintf("%s%s", text, given ? given->value : "info=1");
    return fl_av_check_memory(
        joined ? av_dict_set(options, "x265-params", joined, AV_DICT_DONT_STRDUP_VAL) : AVERROR(ENOMEM), err);
}

fl_status fl_av_add_pairs(AVDictionary **options, const fl_texts *pairs, fl_error *err)
{
    for (int i = 0; i < pairs->count; i++) {
        const char *pair = pairs->items[i], *equals = strchr(pair, '=');
        char *key = av_strndup(pair, (size_t)(equals - pair));
        if (!key || av_dict_set(options, key, equals + 1, AV_DICT_DONT_STRDUP_KEY) < 0)
            return fl_fail_memory(err);
    }
    return FL_OK;
}

fl_status fl_av_check_consumed(const AVDictionary *left, const fl_texts *pairs, const char *consumer,
                               fl_error *err)
{
    for (const AVDictionaryEntry *entry = NULL;
         (entry = av_dict_get(left, "", entry, AV_DICT_IGNORE_SUFFIX));) {
        const size_t length = strlen(entry->key);
        for (int i = 0; i < pairs->count; i++)
            if (strncmp(pairs->items[i], entry->key, length) == 0 && pairs->items[i][length] == '=')
                return fl_fail(err, FL_ERR_USAGE,
                               "%s has no option '%.60s'; 'ffmpeg -h full' lists those it has", consumer,
                               entry->key);
    }
    return FL_OK;
}

/* AV_CUDA_USE_PRIMARY_CONTEXT would leave the stream unset, so the device is filled in by hand. */
int fl_av_cuda_device(AVBufferRef **out, fl_backend *backend, fl_stream *stream)
{
    *out = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (!*out)
        return AVERROR(ENOSYS);
    AVCUDADeviceContext *device = ((AVHWDeviceContext *)(*out)->data)->hwctx;
    device->cuda_ctx = fl_backend_describe(backend)->cuda_context;
    device->stream = stream ? fl_stream_cuda(stream) : NULL;
    const int code = av_hwdevice_ctx_init(*out);
    if (code < 0)
        av_buffer_unref(out);
    return code;
}

AVIOContext *fl_av_io_create(void *opaque, int (*write)(void *, fl_av_written *, int),
                             int64_t (*seek)(void *, int64_t, int))
{
    const int bytes = 32 * 1024;
    uint8_t *buffer = av_malloc(bytes);
    AVIOContext *io = buffer ? avio_alloc_context(buffer, bytes, true, opaque, NULL, write, seek) : NULL;
    if (!io)
        av_free(buffer);
    return io;
}

void fl_av_io_free(AVIOContext **io)
{
    if (*io)
        av_free((*io)->buffer);
    avio_context_free(io);
}
