#include "media/container.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/spec.h"

enum { PIPE_BUFFER_BYTES = 64 * 1024, STOP_POLL_MS = 100 };

static int is_stopped(void *opaque)
{
    return *((const fl_container *)opaque)->stop != 0;
}

/* libav's own reader would sit in read() through a Ctrl-C for as long as the writer is silent. */
static int read_pipe(void *opaque, uint8_t *buffer, int size)
{
    const fl_container *container = opaque;
    while (!is_stopped(opaque)) {
        if (poll(&(struct pollfd){ container->pipe_fd, POLLIN }, 1, STOP_POLL_MS) <= 0)
            continue;
        const ssize_t length = read(container->pipe_fd, buffer, (size_t)size);
        if (length >= 0)
            return length > 0 ? (int)length : AVERROR_EOF;
        if (errno != EINTR && errno != EAGAIN)
            return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

static fl_status attach_pipe(fl_container *container, const char *url, fl_error *err)
{
    container->pipe_fd =
        strcmp(url, "-") == 0 ? dup(STDIN_FILENO) : open(url, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (container->pipe_fd < 0)
        return fl_fail(err, FL_ERR_IO, "cannot open '%s': %m", url);
    if (isatty(container->pipe_fd))
        return fl_fail(err, FL_ERR_USAGE, "the input is a terminal; pipe a video in, or name a file");
    uint8_t *buffer = av_malloc(PIPE_BUFFER_BYTES);
    container->pipe =
        buffer ? avio_alloc_context(buffer, PIPE_BUFFER_BYTES, 0, container, read_pipe, NULL, NULL) : NULL;
    if (!container->pipe) {
        av_free(buffer);
        return fl_fail_memory(err);
    }
    container->context->pb = container->pipe;
    return FL_OK;
}

/* Gives the name that libav is to open. A file that exists is taken by its name, whatever that looks like. */
static fl_status locate(fl_container *container, const char *url, char **name, fl_error *err)
{
    struct stat file;
    const bool is_stdin = strcmp(url, "-") == 0;
    const bool exists = (is_stdin ? fstat(STDIN_FILENO, &file) : stat(url, &file)) == 0;
    const int cause = errno;
    if (!exists && fl_url_is_path(url) && !av_filename_number_test(url))
        return fl_fail(err, FL_ERR_IO, "cannot open '%s': %s; check the path", url, strerror(cause));
    if (exists && S_ISDIR(file.st_mode))
        return fl_fail(err, FL_ERR_IO,
                       "'%s' is a folder; name a file in it, or give it to 'framelathe convert'", url);
    if (exists && S_ISREG(file.st_mode) && file.st_size == 0)
        return fl_fail(err, FL_ERR_IO, "'%s' is empty; check that it was saved or copied whole", url);

    if (exists && S_ISREG(file.st_mode))
        *name = av_asprintf("file:%s", is_stdin ? "/dev/stdin" : url);
    else
        *name = av_asprintf("%s%s", fl_url_is_path(url) ? "file:" : "", url);
    if (!*name)
        return fl_fail_memory(err);
    if (exists)
        av_dict_set(&container->left_options, "pattern_type", "none", AV_DICT_DONT_OVERWRITE);
    container->is_still = exists && S_ISREG(file.st_mode); /* Unless the demuxer turns out to be a video's. */
    const bool is_pipe = is_stdin ? !container->is_still : exists && S_ISFIFO(file.st_mode);
    return is_pipe ? attach_pipe(container, url, err) : FL_OK;
}

static bool is_moving_picture(const AVStream *stream)
{
    /* libavformat would draw a .txt or .bin file as a terminal's screen. */
    const enum AVCodecID id = stream->codecpar->codec_id;
    const bool is_text = id == AV_CODEC_ID_ANSI || id == AV_CODEC_ID_BINTEXT || id == AV_CODEC_ID_XBIN ||
                         id == AV_CODEC_ID_IDF;
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !is_text &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

static AVStream *find_video(AVFormatContext *context)
{
    const int best = av_find_best_stream(context, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (best >= 0 && is_moving_picture(context->streams[best]))
        return context->streams[best];
    for (unsigned i = 0; i < context->nb_streams; i++)
        if (is_moving_picture(context->streams[i]))
            return context->streams[i];
    return NULL;
}

static fl_status word_failure(const char *url, int code, fl_error *err)
{
    if (code == AVERROR_INVALIDDATA || code == AVERROR_EOF)
        return fl_fail(err, FL_ERR_IO, "'%s' is not a video or picture, or is damaged (%s); check the file",
                       url, fl_av_reason(code).text);
    const char *complaint = fl_av_complaint(true);
    const bool bad_option =
        complaint && (strstr(complaint, "option") || strstr(complaint, "Undefined constant"));
    return fl_fail(err, bad_option ? FL_ERR_USAGE : FL_ERR_IO, "cannot open '%s': %s; check the %s", url,
                   fl_av_reason(code).text, bad_option ? "input options" : "address and its permissions");
}

fl_status fl_container_open(fl_container *container, const char *url, const fl_texts *options,
                            const atomic_int *stop, fl_error *err)
{
    container->stop = stop;
    container->pipe_fd = -1;
    container->context = avformat_alloc_context();
    if (!container->context)
        return fl_fail_memory(err);
    container->context->interrupt_callback = (AVIOInterruptCB){ is_stopped, container };

    char *name = NULL;
    fl_status status = fl_av_add_pairs(&container->left_options, options, err);
    if (status == FL_OK)
        status = locate(container, url, &name, err);
    fl_av_forget();
    int code =
        status == FL_OK ? avformat_open_input(&container->context, name, NULL, &container->left_options) : 0;
    av_free(name);
    FL_TRY(status);
    if (code >= 0)
        code = avformat_find_stream_info(container->context, NULL);
    if (code < 0)
        return word_failure(url, code, err);

    container->video = find_video(container->context);
    if (!container->video)
        return fl_fail(err, FL_ERR_IO, "'%s' holds no video or picture; check the file", url);
    const char *demuxer = container->context->iformat->name;
    container->is_still = container->is_still && !av_match_ext(url, "mjpeg,mjpg") &&
                          (strcmp(demuxer, "image2") == 0 || strstr(demuxer, "_pipe"));
    return FL_OK;
}

void fl_container_close(fl_container *container)
{
    avformat_close_input(&container->context);
    av_dict_free(&container->left_options);
    if (container->pipe)
        av_free(container->pipe->buffer);
    avio_context_free(&container->pipe);
    if (container->pipe_fd >= 0)
        close(container->pipe_fd);
}
