#include "media/muxer.h"

enum { LIVE_INTERLEAVING_US = 500000 };

fl_status fl_muxer_create(fl_muxer *muxer, const fl_sink_request *request, const char *defaults,
                          fl_error *err)
{
    *muxer = (fl_muxer){ request, fl_layout_instantiate(request->layout) };
    if (!muxer->context || av_dict_parse_string(&muxer->options, defaults, "=", ",", 0) < 0)
        return fl_fail_memory(err);
    if (request->is_live)
        muxer->context->max_interleave_delta = LIVE_INTERLEAVING_US;
    return fl_av_add_pairs(&muxer->options, &request->spec->format_options, err);
}

void fl_muxer_free(fl_muxer *muxer)
{
    avformat_free_context(muxer->context);
    av_dict_free(&muxer->options);
    *muxer = (fl_muxer){ 0 };
}

fl_status fl_muxer_write_header(fl_muxer *muxer, int *code, fl_error *err)
{
    const fl_output_spec *spec = muxer->request->spec;
    fl_av_forget();
    *code = avformat_write_header(muxer->context, &muxer->options);
    if (*code == AVERROR(EINVAL) || *code == AVERROR(ERANGE))
        return fl_fail(err, FL_ERR_USAGE, "cannot write '%s': %s; check the codec and the format options",
                       spec->url, fl_av_reason(*code).text);
    return *code < 0 ? FL_OK
                     : fl_av_check_consumed(muxer->options, &spec->format_options,
                                            muxer->context->oformat->name, err);
}

int fl_muxer_write(fl_muxer *muxer, AVPacket *packet, bool interleaves)
{
    if (muxer->starts_at_zero) {
        const fl_packet_info info = fl_packet_describe(packet);
        muxer->origin = muxer->has_origin ? muxer->origin : info.seconds;
        muxer->has_origin = true;
        if (!info.is_video && info.seconds < muxer->origin)
            return 0;
        fl_packet_shift(packet, -muxer->origin);
    }
    packet->stream_index = fl_layout_track_of(muxer->request->layout, packet);
    const AVRational time_base = muxer->context->streams[packet->stream_index]->time_base;
    av_packet_rescale_ts(packet, packet->time_base, time_base);
    packet->time_base = time_base;
    packet->pos = -1;
    fl_av_forget();
    return (interleaves ? av_interleaved_write_frame : av_write_frame)(muxer->context, packet);
}

fl_status fl_check_written(const char *url, int code, fl_error *err)
{
    if (code >= 0)
        return FL_OK;
    if (code == AVERROR(ENOSPC) || code == AVERROR(EDQUOT) || code == AVERROR(EFBIG))
        return fl_fail(err, FL_ERR_IO, "cannot write '%s': %s; free some space, or write elsewhere", url,
                       av_err2str(code));
    if (code == AVERROR(EACCES) || code == AVERROR(EROFS) || code == AVERROR(ENOENT) ||
        code == AVERROR(ENOTDIR))
        return fl_fail(err, FL_ERR_IO, "cannot write '%s': %s; check that its folder exists and is writable",
                       url, av_err2str(code));
    if (code == AVERROR(EPIPE))
        return fl_fail(err, FL_ERR_IO, "cannot write '%s': the program that was reading it has stopped", url);
    return fl_fail(err, FL_ERR_IO, "cannot write '%s': %s", url, fl_av_reason(code).text);
}
