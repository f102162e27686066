#include "http/preview.h"

#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 90000, EXTRA_NICENESS = 10 };

static const struct {
    char *container;
    fl_encoding_spec encoding;
} codecs[] = {
    [FL_PREVIEW_H264] = { "mp4", { "h264", .quality = 23, .bitrate = 8000000 } },
    [FL_PREVIEW_JPEG] = { "mpjpeg", { "mjpeg", .quality = 80, .bitrate = FL_UNSET } },
};

static fl_format format_to_show(const fl_format *source, int most_width)
{
    const double shape = fl_displayed_shape(source), own_width = fmin(source->height * shape, FL_MAX_SIDE);
    const double width = most_width > 0 ? fmin(most_width, own_width) : own_width;
    fl_format format = *source;
    format.width = fl_max((int)lround(width), 1);
    format.height = fl_max((int)lround(width / shape), 1);
    format.pixel_shape = (fl_ratio){ 1, 1 };
    format.has_alpha = false;
    return format;
}

fl_status fl_preview_open(fl_preview *preview, const fl_preview_request *request, const fl_view_frame *first,
                          fl_error *err)
{
    fl_backend *backend = preview->account.backend = first->account.backend;
    preview->spec = (fl_output_spec){ "-", codecs[request->codec].container,
                                      .encoding = codecs[request->codec].encoding };
    preview->refit.account = &preview->account;
    FL_TRY(fl_target_resolve(&preview->target, &preview->spec, err));
    FL_TRY(fl_pool_create(&preview->pool, &preview->account, FL_MEMORY_PINNED, err));
    /* Before the priority drops: a CPU stream may be the one to start the threads that all filters share. */
    FL_TRY(fl_stream_create(backend, &preview->refit.stream, err));
    if (request->lowers_priority)
        setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)gettid()) + EXTRA_NICENESS);
    const fl_encoder_request encoding = {
        .name = request->name,
        .spec = &preview->spec.encoding,
        .target = &preview->target,
        .time_base = { 1, TICKS_A_SECOND },
        .frame_rate = first->frame_rate,
        .is_live = true,
        .filtered = format_to_show(&first->picture.format, request->most_width),
        .backend = backend,
    };
    return fl_encoder_open(&preview->encoder, &encoding, err);
}

void fl_preview_close(fl_preview *preview)
{
    fl_encoder_close(preview->encoder);
    fl_stream_destroy(preview->refit.stream);
    fl_refit_free(&preview->refit);
    fl_pool_destroy(preview->pool);
}

fl_status fl_preview_send(fl_preview *preview, const fl_view_frame *frame, double seconds, bool as_keyframe,
                          fl_error *err)
{
    fl_frame *fitted;
    FL_TRY(fl_frame_from_pool(&fitted, preview->pool, &fl_encoder_describe(preview->encoder)->format, err));
    fitted->pts = llround(seconds * TICKS_A_SECOND);
    fitted->duration = (int64_t)TICKS_A_SECOND * frame->frame_rate.den / frame->frame_rate.num;
    fl_status status = fl_refit_queue(&preview->refit, &frame->picture, &fitted->picture, err);
    if (status == FL_OK)
        status = fl_stream_finish(preview->refit.stream, err);
    if (status == FL_OK)
        return fl_encoder_send(preview->encoder, fitted, as_keyframe, err);
    fl_frame_free(fitted);
    return status;
}
