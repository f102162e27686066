/* HLS: a rolling window for a live pipeline, and the whole video otherwise. */
#include "media/muxer.h"

#include <fcntl.h>
#include <libavutil/avstring.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "media/output_file.h"
#include "media/pattern.h"
#include "media/retention.h"

enum { MAX_OPEN_FILES = 4 };
static const double SWEEP_SECONDS = 20; /* By then no viewer has the playlist of an earlier run. */

typedef struct {
    fl_sink base;
    fl_muxer muxer;
    bool needs_trailer;
    int folder_fd;
    char *pattern; /* Matches a live playlist's segments. */
    double opened;
    bool must_sweep;
    /* The muxer overlooks a failed write, and would list the empty file. So we watch its files ourselves. */
    struct {
        AVIOContext *io;
        char *path;
    } files[MAX_OPEN_FILES];
    int failure;
} playlist_sink;

static int open_file(AVFormatContext *context, AVIOContext **io, const char *url, int flags,
                     AVDictionary **options)
{
    playlist_sink *sink = context->opaque;
    if (sink->failure < 0)
        return sink->failure;
    const int code = avio_open2(io, url, flags, NULL, options);
    if (code < 0 && flags & AVIO_FLAG_WRITE)
        sink->failure = code;
    for (int i = 0; code >= 0 && flags & AVIO_FLAG_WRITE && i < MAX_OPEN_FILES; i++) {
        if (!sink->files[i].io) {
            sink->files[i].io = *io;
            sink->files[i].path = av_strdup(url);
            break;
        }
    }
    return code;
}

static int close_file(AVFormatContext *context, AVIOContext *io)
{
    playlist_sink *sink = context->opaque;
    int i = 0;
    while (i < MAX_OPEN_FILES && sink->files[i].io != io)
        i++;
    const int code = avio_close(io);
    if (i == MAX_OPEN_FILES || !io)
        return code;
    if (code < 0 && sink->files[i].path)
        unlink(sink->files[i].path);
    sink->failure = FFMIN(sink->failure, code);
    sink->base.has_delivered |= sink->failure == 0;
    sink->files[i].io = NULL;
    av_freep(&sink->files[i].path);
    return code;
}

/* An earlier run's last segments are in no playlist, so nothing else would ever delete them. */
static void sweep(playlist_sink *sink)
{
    fl_error err;
    sink->must_sweep = false;
    if (fl_retain(sink->pattern, (fl_retention){ .max_age = fl_now() - sink->opened }, &err) != FL_OK)
        fl_log(FL_LOG_WARNING, sink->base.request.name, "%s", err.text);
}

static fl_status check_files(const playlist_sink *sink, int code, fl_error *err)
{
    return fl_check_written(sink->base.request.spec->url, sink->failure < 0 ? sink->failure : code, err);
}

static fl_status write_packet(fl_sink *base, fl_packet *packet, fl_error *err)
{
    playlist_sink *sink = (playlist_sink *)base;
    if (sink->must_sweep && fl_now() - sink->opened > SWEEP_SECONDS)
        sweep(sink);
    return check_files(sink, fl_muxer_write(&sink->muxer, packet, true), err);
}

static fl_status finish(fl_sink *base, fl_error *err)
{
    playlist_sink *sink = (playlist_sink *)base;
    sink->needs_trailer = false;
    fl_av_forget();
    FL_TRY(check_files(sink, av_write_trailer(sink->muxer.context), err));
    if (sink->must_sweep && base->has_delivered)
        sweep(sink);
    return FL_OK;
}

static void close_sink(fl_sink *base)
{
    playlist_sink *sink = (playlist_sink *)base;
    sink->failure =
        AVERROR_EXIT; /* The trailer frees memory, but must not tell viewers that this is the end. */
    if (sink->needs_trailer)
        av_write_trailer(sink->muxer.context);
    fl_muxer_free(&sink->muxer);
    av_free(sink->pattern);
    if (sink->folder_fd >= 0)
        close(sink->folder_fd);
    free(sink);
}

/* The muxer has no way to escape a percent sign, so it is given the folder by its descriptor. Segments' names
 * stand in URLs, so they keep only the harmless characters of the playlist's. */
static fl_status name_files(playlist_sink *sink, fl_error *err)
{
    const fl_output_spec *spec = sink->base.request.spec;
    const char *name = fl_path_name(spec->url), *dot = strrchr(name, '.');
    if (spec->makes_folders)
        fl_make_folders_for(spec->url);
    sink->folder_fd = open(fl_path_folder(spec->url).text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (sink->folder_fd < 0)
        return fl_check_written(spec->url, AVERROR(errno), err);
    sink->muxer.context->url = av_asprintf("/proc/self/fd/%d/%s", sink->folder_fd, name);
    char *stem = av_asprintf("/proc/self/fd/%d/%.*s", sink->folder_fd,
                             (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    for (char *c = stem; c && (c = strpbrk(c, "%#?:&+\" \\"));)
        *c = '_';
    sink->pattern = stem ? av_asprintf("%s-%%s.ts", stem) : NULL;
    char *numbered = stem ? av_asprintf("%s-%%d.ts", stem) : NULL;
    fl_status status = numbered && sink->pattern && sink->muxer.context->url ? FL_OK : fl_fail_memory(err);
    if (status == FL_OK && !av_dict_get(sink->muxer.options, "hls_segment_type", NULL, 0))
        status = fl_av_set_default(&sink->muxer.options, "hls_segment_filename", numbered, err);
    av_free(numbered);
    av_free(stem);
    return status;
}

/* Numbers keep rising over a restart, whatever the clock does, so no segment is replaced. */
static fl_status number_on(playlist_sink *sink, fl_error *err)
{
    const fl_path last = fl_pattern_last(sink->pattern);
    const long long taken = last.text[0] ? strtoll(strrchr(last.text, '-') + 1, NULL, 10) : 0;
    return fl_av_check_memory(av_dict_set_int(&sink->muxer.options, "start_number",
                                              FFMAX(taken + 1, FFMAX(time(NULL), 1000000000)),
                                              AV_DICT_DONT_OVERWRITE),
                              err);
}

fl_status fl_playlist_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err)
{
    const fl_output_spec *spec = request->spec;
    playlist_sink *sink = malloc(sizeof *sink);
    if (!sink)
        return fl_fail_memory(err);
    *sink = (playlist_sink){ { *request, false, write_packet, finish, close_sink },
                             .folder_fd = -1,
                             .opened = fl_now(),
                             .must_sweep = request->is_live && spec->format_options.count == 0 };
    *out = &sink->base;
    /* The muxer cuts at the first keyframe past each multiple of hls_time, and ours may come a frame early.
     */
    fl_error defaults;
    const double seconds = spec->segment > 0 ? spec->segment : request->target->keyframe_seconds;
    fl_error_set(&defaults, "hls_time=%.3f,%s",
                 seconds > request->target->keyframe_seconds ? seconds : seconds / 2,
                 request->is_live ? "hls_list_size=6,hls_delete_threshold=3,"
                                    "hls_flags=delete_segments+temp_file+independent_segments"
                                  : "hls_playlist_type=vod,hls_flags=temp_file+independent_segments");
    FL_TRY(fl_muxer_create(&sink->muxer, &sink->base.request, defaults.text, err));
    FL_TRY(name_files(sink, err));
    if (request->is_live)
        FL_TRY(number_on(sink, err));
    AVFormatContext *context = sink->muxer.context;
    context->opaque = sink;
    context->io_open = open_file;
    context->io_close2 = close_file;
    int code;
    const fl_status status = fl_muxer_write_header(&sink->muxer, &code, err);
    sink->needs_trailer = code >= 0;
    return status == FL_OK ? check_files(sink, code, err) : status;
}
