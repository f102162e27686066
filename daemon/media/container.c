#include "media/container.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/secrets.h"
#include "media/device.h"
#include "media/numbering.h"

enum { PIPE_BUFFER_BYTES = 64 * 1024, STOP_POLL_MS = 100, DEVICE_POLL_MS = 2 };

/* libav's own reader would sit in read() through a Ctrl-C for as long as the writer is silent. */
static int read_pipe(void *opaque, uint8_t *buffer, int size)
{
    fl_container *container = opaque;
    while (!fl_deadline_has_passed(&container->deadline)) {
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

/* libav looks for a first number up to 4 only, and takes any percent sign for a field. */
static fl_status locate_numbered(fl_container *container, const char *url, char **name, fl_error *err)
{
    const long long first = fl_numbered_first(url, 0);
    if (first < 0)
        return fl_fail(err, FL_ERR_IO,
                       "no picture is named like '%s'; check the path and the number of digits", url);
    FL_TRY(fl_av_check_memory(
        av_dict_set_int(&container->left_options, "start_number", first, AV_DICT_DONT_OVERWRITE), err));
    const char *file = fl_path_name(url);
    char *folder = av_strndup(url, (size_t)(file - url)),
         *escaped = folder ? av_strireplace(folder, "%", "%%") : NULL;
    *name = escaped ? av_asprintf("file:%s%s", escaped, file) : NULL;
    av_free(folder);
    av_free(escaped);
    return *name ? FL_OK : fl_fail_memory(err);
}

/* Gives the name that libav is to open. A file that exists is taken by its name, whatever that looks like. */
static fl_status locate(fl_container *container, const char *url, char **name, fl_error *err)
{
    struct stat file;
    const bool is_stdin = strcmp(url, "-") == 0;
    const bool exists = (is_stdin ? fstat(STDIN_FILENO, &file) : stat(url, &file)) == 0;
    const int cause = errno;
    if (!exists && fl_url_is_path(url) && fl_name_is_numbered(url))
        return locate_numbered(container, url, name, err);
    if (!exists && fl_url_is_path(url))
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
        FL_TRY(fl_av_set_default(&container->left_options, "pattern_type", "none", err));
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

static fl_status word_failure(const fl_container *container, const fl_input_spec *spec, int code,
                              fl_error *err)
{
    const char *url = spec->url, *complaint = fl_av_complaint(true);
    if (complaint && (strstr(complaint, "option") || strstr(complaint, "Undefined constant")))
        return fl_fail(err, FL_ERR_USAGE, "cannot open '%s': %s; check the input options", url, complaint);
    if (fl_url_is_network(url)) {
        fl_link_word_failure(err, code, &container->deadline, &spec->access);
        fl_error_prefix(err, "cannot open '%s': ", url);
        return FL_ERR_IO;
    }
    if (code == AVERROR_INVALIDDATA || code == AVERROR_EOF)
        return fl_fail(err, FL_ERR_IO, "'%s' is not a video or picture, or is damaged (%s); check the file",
                       url, fl_av_reason(code).text);
    return fl_fail(err, FL_ERR_IO, "cannot open '%s': %s; check the address and its permissions", url,
                   fl_av_reason(code).text);
}

/* Before probing where the header tells, since probing decodes a frame. */
static fl_status check_sizes(const AVFormatContext *context, const char *url, fl_error *err)
{
    for (unsigned i = 0; i < context->nb_streams; i++) {
        const int width = context->streams[i]->codecpar->width,
                  height = context->streams[i]->codecpar->height;
        if (width > FL_MAX_SIDE || height > FL_MAX_SIDE ||
            (width > 0 && height > 0 && av_image_check_size(width, height, 0, NULL) < 0))
            return fl_fail(err, FL_ERR_IO,
                           "'%s' is %dx%d; the limit is %d on a side, and some 268 million pixels", url,
                           width, height, FL_MAX_SIDE);
    }
    return FL_OK;
}

/* RTSP and V4L2 describe their tracks beforehand. Others show them only in their first packets. */
static void shorten_probing(AVFormatContext *context)
{
    const bool is_described = av_match_name(context->iformat->name, "rtsp,v4l2,mpjpeg");
    context->fps_probe_size = 0;
    if (context->max_analyze_duration > 0)
        return;
    context->max_analyze_duration = is_described ? 1 : AV_TIME_BASE / 2;
    if (is_described)
        context->probesize = 32;
}

static fl_status open_demuxer(fl_container *container, const fl_input_spec *spec, int *code, fl_error *err)
{
    char *name = NULL;
    fl_status status = FL_OK;
    if (fl_url_is_network(spec->url)) {
        char *url = fl_access_url(&spec->access, spec->url);
        name = av_strdup(url);
        free(url);
        status = name ? FL_OK : fl_fail_memory(err);
    } else {
        status = locate(container, spec->url, &name, err);
    }
    fl_av_forget();
    if (status == FL_OK)
        *code = avformat_open_input(&container->context, name, NULL, &container->left_options);
    av_free(name);
    return status;
}

fl_status fl_container_open(fl_container *container, const fl_source_request *request, fl_error *err)
{
    const fl_input_spec *spec = request->spec;
    const char *url = spec->url;
    const bool is_device = fl_url_is_device(url), is_remote = is_device || fl_url_is_network(url);
    container->deadline = (fl_deadline){ request->stop, is_remote ? spec->access.timeout : 0 };
    container->is_device = is_device;
    container->pipe_fd = -1;
    container->context = avformat_alloc_context();
    if (!container->context)
        return fl_fail_memory(err);
    container->context->interrupt_callback =
        (AVIOInterruptCB){ fl_deadline_has_passed, &container->deadline };
    if (fl_url_has_scheme(url, "rtsp,rtsps"))
        FL_TRY(fl_av_check_memory(av_dict_parse_string(&container->left_options,
                                                       fl_link_rtsp_transport(&spec->access), "=", ",", 0),
                                  err));
    FL_TRY(fl_av_add_pairs(&container->left_options, &spec->options, err));

    int code = 0;
    fl_deadline_renew(&container->deadline);
    FL_TRY(is_device ? fl_device_open(&container->context, url, &container->left_options, err)
                     : open_demuxer(container, spec, &code, err));
    if (code < 0)
        return word_failure(container, spec, code, err);
    FL_TRY(check_sizes(container->context, url, err));
    container->is_feed = request->is_live && is_remote;
    if (container->is_feed)
        shorten_probing(container->context);
    fl_deadline_renew(&container->deadline);
    code = is_device ? 0 : avformat_find_stream_info(container->context, NULL);
    if (code < 0 || container->deadline.has_timed_out)
        return word_failure(container, spec, code, err);
    FL_TRY(check_sizes(container->context, url, err));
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
    fl_deadline_allow_goodbye(&container->deadline);
    avformat_close_input(&container->context);
    av_dict_free(&container->left_options);
    fl_av_io_free(&container->pipe);
    if (container->pipe_fd >= 0)
        close(container->pipe_fd);
}

int fl_container_read(fl_container *container, AVPacket *packet)
{
    /* V4L2 ignores the interrupt callback, so it is read without blocking. */
    while (!fl_deadline_has_passed(&container->deadline)) {
        const int code = av_read_frame(container->context, packet);
        if (code != AVERROR(EAGAIN))
            return code >= 0 && container->is_device ? fl_device_detach(packet) : code;
        poll(NULL, 0, DEVICE_POLL_MS);
    }
    return AVERROR_EXIT;
}
