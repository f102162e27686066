#include "media/device.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#define LIBRARY "libavdevice.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR)

/* Linking it would double every command's start-up time. */
static void load_library(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW),
         *register_all = library ? dlsym(library, "avdevice_register_all") : NULL;
    if (register_all)
        ((void (*)(void))register_all)();
}

/* Leaves the options as they were if it fails. `pixels` is NULL for the camera's own choice. */
static int try_open(AVFormatContext **context, const char *path, AVDictionary **options, const char *pixels)
{
    AVDictionary *tried = NULL;
    avformat_free_context(*context);
    *context = avformat_alloc_context();
    int code = *context ? av_dict_copy(&tried, *options, 0) : AVERROR(ENOMEM);
    if (code >= 0)
        code = av_dict_set(&tried, "input_format", pixels, AV_DICT_DONT_OVERWRITE);
    fl_av_forget();
    if (code >= 0) {
        (*context)->flags |= AVFMT_FLAG_NONBLOCK;
        code = avformat_open_input(context, path, av_find_input_format("v4l2"), &tried);
    }
    av_dict_free(code < 0 ? &tried : options);
    if (code >= 0)
        *options = tried;
    return code;
}

fl_status fl_device_open(AVFormatContext **context, const char *path, AVDictionary **options, fl_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (!av_find_input_format("v4l2"))
        return fl_fail(err, FL_ERR_USAGE,
                       "cannot open '%s': that needs %s with V4L2; install FFmpeg's libavdevice", path,
                       LIBRARY);
    /* libav prefers raw frames, which USB carries at a fraction of the rate. */
    int code = try_open(context, path, options, "mjpeg");
    if (code == AVERROR(EINVAL))
        code = try_open(context, path, options, NULL);
    if (code >= 0)
        return FL_OK;
    return fl_fail(err, FL_ERR_IO, "cannot open '%s': %s; %s", path, av_err2str(code),
                   code == AVERROR(EACCES)  ? "add the user to the group 'video'"
                   : code == AVERROR(EBUSY) ? "stop the program that is using it"
                                            : "check that the camera is plugged in, and the input options");
}

int fl_device_detach(AVPacket *packet)
{
    AVBufferRef *drivers = packet->buf;
    packet->buf = NULL;
    const int code = av_packet_make_refcounted(packet);
    av_buffer_unref(&drivers);
    if (code < 0)
        av_packet_unref(packet);
    return code;
}
