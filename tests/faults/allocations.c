/* What the program asks for by itself, of libc, libav and Jansson. What a library allocates within a call
 * that does more than allocate is not counted: x264 and fontconfig, for two, do not survive a failure. */
#include "faults/faults.h"

#include <errno.h>
#include <jansson.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/avstring.h>
#include <libavutil/fifo.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool runs_out(void)
{
    const bool fails = is_to_fail(ALLOCATION);
    if (fails)
        errno = ENOMEM;
    return fails;
}

/* The arguments are the parameters' names. */
#define FAILS_WITH(failure, type, name, parameters, ...)                                                     \
    WRAP(type, name, parameters)                                                                             \
    {                                                                                                        \
        return runs_out() ? (failure) : real_##name(__VA_ARGS__);                                            \
    }
#define GIVES_NULL(name, ...) FAILS_WITH(NULL, void *, name, __VA_ARGS__)
#define GIVES_ENOMEM(name, ...) FAILS_WITH(AVERROR(ENOMEM), int, name, __VA_ARGS__)

// clang-format off
GIVES_NULL(malloc, (size_t bytes), bytes)
GIVES_NULL(calloc, (size_t count, size_t bytes), count, bytes)
GIVES_NULL(reallocarray, (void *old, size_t count, size_t bytes), old, count, bytes)
GIVES_NULL(aligned_alloc, (size_t alignment, size_t bytes), alignment, bytes)
GIVES_NULL(strdup, (const char *text), text)
GIVES_NULL(strndup, (const char *text, size_t most), text, most)
FAILS_WITH(ENOMEM, int, posix_memalign, (void **out, size_t alignment, size_t bytes), out, alignment, bytes)
FAILS_WITH(EAGAIN, int, pthread_create, (pthread_t *out, const void *how, void *(*run)(void *), void *argument),
           out, how, run, argument)

GIVES_NULL(av_malloc, (size_t bytes), bytes)
GIVES_NULL(av_mallocz, (size_t bytes), bytes)
GIVES_NULL(av_calloc, (size_t count, size_t bytes), count, bytes)
GIVES_NULL(av_fast_realloc, (void *old, unsigned *capacity, size_t bytes), old, capacity, bytes)
GIVES_NULL(av_strdup, (const char *text), text)
GIVES_NULL(av_strndup, (const char *text, size_t most), text, most)
GIVES_NULL(av_packet_alloc, (void), )
GIVES_NULL(av_packet_clone, (const AVPacket *packet), packet)
GIVES_NULL(av_frame_alloc, (void), )
GIVES_NULL(av_frame_clone, (const AVFrame *frame), frame)
GIVES_NULL(av_frame_new_side_data, (AVFrame *frame, int type, size_t bytes), frame, type, bytes)
GIVES_NULL(av_buffer_create, (uint8_t *data, size_t bytes, void (*release)(void *, uint8_t *), void *owner, int flags),
           data, bytes, release, owner, flags)
GIVES_NULL(av_fifo_alloc2, (size_t count, size_t bytes, unsigned flags), count, bytes, flags)
GIVES_NULL(av_audio_fifo_alloc, (int format, int channels, int samples), format, channels, samples)
GIVES_NULL(avcodec_alloc_context3, (const AVCodec *codec), codec)
GIVES_NULL(avcodec_parameters_alloc, (void), )
GIVES_NULL(avformat_alloc_context, (void), )
GIVES_NULL(avformat_new_stream, (AVFormatContext *context, const AVCodec *codec), context, codec)
GIVES_NULL(swr_alloc, (void), )
GIVES_ENOMEM(av_new_packet, (AVPacket *packet, int bytes), packet, bytes)
GIVES_ENOMEM(av_frame_get_buffer, (AVFrame *frame, int alignment), frame, alignment)
GIVES_ENOMEM(av_fifo_write, (AVFifo *fifo, const void *items, size_t count), fifo, items, count)
GIVES_ENOMEM(av_audio_fifo_write, (AVAudioFifo *fifo, void **planes, int samples), fifo, planes, samples)
GIVES_ENOMEM(av_dict_copy, (AVDictionary **to, const AVDictionary *from, int flags), to, from, flags)
GIVES_ENOMEM(av_dict_set_int, (AVDictionary **to, const char *key, int64_t value, int flags), to, key, value, flags)
GIVES_ENOMEM(av_dict_parse_string, (AVDictionary **to, const char *text, const char *equals, const char *comma, int flags),
             to, text, equals, comma, flags)
GIVES_ENOMEM(avcodec_parameters_copy, (AVCodecParameters *to, const AVCodecParameters *from), to, from)
GIVES_ENOMEM(avcodec_parameters_to_context, (AVCodecContext *to, const AVCodecParameters *from), to, from)
GIVES_ENOMEM(avcodec_parameters_from_context, (AVCodecParameters *to, const AVCodecContext *from), to, from)
// clang-format on

WRAP(int, av_dict_set, (AVDictionary * *to, char *key, char *value, int flags))
{
    if (!runs_out())
        return real_av_dict_set(to, key, value, flags);
    av_free(flags & AV_DICT_DONT_STRDUP_KEY ? key : NULL);
    av_free(flags & AV_DICT_DONT_STRDUP_VAL ? value : NULL);
    return AVERROR(ENOMEM);
}

WRAP(int, asprintf, (char **out, const char *format, ...))
{
    va_list arguments;
    va_start(arguments, format);
    const int length = runs_out() ? -1 : vasprintf(out, format, arguments);
    va_end(arguments);
    return length;
}

WRAP(char *, av_asprintf, (const char *format, ...))
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    char *copy = !runs_out() && vasprintf(&text, format, arguments) >= 0 ? real_av_strdup(text) : NULL;
    va_end(arguments);
    free(text);
    return copy;
}

__attribute__((constructor)) static void count_jansson_too(void)
{
    json_set_alloc_funcs(wrapped_malloc, free);
}
