/* Publishes over RTSP, RTMP, SRT or UDP. */
#include "media/muxer.h"

#include <stdlib.h>

#include "config/secrets.h"
#include "media/link.h"

static const double STOP_GRACE_SECONDS = 0.5;

typedef struct {
    fl_sink base;
    fl_muxer muxer;
    fl_deadline deadline;
    bool needs_trailer; /* RTSP frees its connection only there. */
} network_sink;

/* RTSP over TCP reports success for a write that was interrupted. */
static fl_status check_sent(const network_sink *sink, int code, fl_error *err)
{
    const fl_output_spec *spec = sink->base.request.spec;
    if (code >= 0 && !sink->deadline.has_fired)
        return FL_OK;
    fl_link_word_failure(err, code < 0 ? code : AVERROR_EXIT, &sink->deadline, &spec->access);
    fl_error_prefix(err, "cannot publish to '%s': ", spec->url);
    return FL_ERR_IO;
}

static fl_status write_packet(fl_sink *base, fl_packet *packet, fl_error *err)
{
    network_sink *sink = (network_sink *)base;
    fl_deadline_renew(&sink->deadline);
    /* Live packets come in nearly the right order, and waiting for the rest would delay the picture. */
    return check_sent(sink, fl_muxer_write(&sink->muxer, packet, !base->request.is_live), err);
}

static fl_status finish(fl_sink *base, fl_error *err)
{
    network_sink *sink = (network_sink *)base;
    sink->needs_trailer = false;
    fl_deadline_renew(&sink->deadline);
    fl_av_forget();
    return check_sent(sink, av_write_trailer(sink->muxer.context), err);
}

static void close_sink(fl_sink *base)
{
    network_sink *sink = (network_sink *)base;
    fl_deadline_allow_goodbye(&sink->deadline);
    if (sink->needs_trailer)
        av_write_trailer(sink->muxer.context);
    if (sink->muxer.context)
        avio_closep(&sink->muxer.context->pb);
    fl_muxer_free(&sink->muxer);
    free(sink);
}

static fl_status connect_to_server(network_sink *sink, fl_error *err)
{
    const fl_output_spec *spec = sink->base.request.spec;
    AVFormatContext *context = sink->muxer.context;
    char *url = fl_access_url(&spec->access, spec->url);
    context->url = av_strdup(url);
    free(url);
    if (!context->url)
        return fl_fail_memory(err);
    context->interrupt_callback = (AVIOInterruptCB){ fl_deadline_has_passed, &sink->deadline };
    fl_deadline_renew(&sink->deadline);
    fl_av_forget();
    if (!(context->oformat->flags & AVFMT_NOFILE))
        FL_TRY(check_sent(sink,
                          avio_open2(&context->pb, context->url, AVIO_FLAG_WRITE,
                                     &context->interrupt_callback, &sink->muxer.options),
                          err));
    int code;
    const fl_status status = fl_muxer_write_header(&sink->muxer, &code, err);
    sink->needs_trailer = code >= 0;
    if (code >= 0 && !fl_url_has_scheme(spec->url, "srt,udp"))
        fl_link_limit_backlog(spec->url, spec->access.timeout);
    return status == FL_OK ? check_sent(sink, code, err) : status;
}

static const char *defaults_for(const fl_output_spec *spec)
{
    if (fl_url_has_scheme(spec->url, "rtsp,rtsps"))
        return fl_link_rtsp_transport(&spec->access);
    if (fl_url_has_scheme(spec->url, "rtmp,rtmps"))
        return "flush_packets=1,tcp_nodelay=1,flvflags=no_duration_filesize";
    /* Seven TS packets fit a datagram; and with its length known, a frame is shown without waiting for the
     * next. */
    return "flush_packets=1,pkt_size=1316,omit_video_pes_length=0";
}

fl_status fl_network_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err)
{
    network_sink *sink = malloc(sizeof *sink);
    if (!sink)
        return fl_fail_memory(err);
    *sink =
        (network_sink){ { *request, true, write_packet, finish, close_sink },
                        .deadline = { request->stop, request->spec->access.timeout, STOP_GRACE_SECONDS } };
    *out = &sink->base;
    FL_TRY(fl_muxer_create(&sink->muxer, &sink->base.request, defaults_for(request->spec), err));
    sink->muxer.starts_at_zero = request->is_live;
    return connect_to_server(sink, err);
}
