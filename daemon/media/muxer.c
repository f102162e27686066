#include "media/muxer.h"

#include <libavutil/avstring.h>
#include <stdlib.h>

#include "media/libav.h"
#include "media/output_file.h"
#include "media/tracks.h"

struct fl_muxer {
    const fl_output_spec *spec;
    AVFormatContext *context;
    fl_output_file file;
    fl_track_map tracks;
};

static fl_status check_written(const fl_muxer *muxer, int code, fl_error *err)
{
    if (code >= 0)
        return FL_OK;
    const char *url = muxer->spec->url;
    if (code == AVERROR(ENOSPC) || code == AVERROR(EDQUOT) || code == AVERROR(EFBIG))
        return fl_fail(err, FL_ERR_IO, "cannot write '%s': %s; free some space, or write elsewhere", url,
                       av_err2str(code));
    if (code == AVERROR(EPIPE))
        return fl_fail(err, FL_ERR_IO, "cannot write '%s': the program that was reading it has stopped", url);
    return fl_fail(err, FL_ERR_IO, "cannot write '%s': %s", url, fl_av_reason(code).text);
}

static fl_status add_video(fl_muxer *muxer, const fl_muxer_request *request, fl_error *err)
{
    const AVCodecContext *encoder = request->encoder->context;
    AVStream *video = avformat_new_stream(muxer->context, NULL);
    if (!video || avcodec_parameters_from_context(video->codecpar, encoder) < 0)
        return fl_fail_memory(err);
    video->time_base = encoder->time_base;
    video->avg_frame_rate = encoder->framerate;
    video->sample_aspect_ratio = encoder->sample_aspect_ratio;
    /* Apple's players take HEVC only under this tag. */
    if (encoder->codec_id == AV_CODEC_ID_HEVC && av_match_name(muxer->context->oformat->name, "mp4,mov"))
        video->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    return FL_OK;
}

static fl_status open_file(fl_muxer *muxer, fl_error *err)
{
    const fl_output_spec *spec = muxer->spec;
    AVFormatContext *context = muxer->context;
    const bool is_path = fl_url_is_path(spec->url);
    if (context->oformat->flags & AVFMT_NOFILE)
        return FL_OK;
    if (is_path)
        FL_TRY(fl_output_file_begin(&muxer->file, spec->url, spec->overwrite, spec->makes_folders, err));
    context->url =
        is_path ? av_asprintf("file:%s", fl_output_file_writing_path(&muxer->file)) : av_strdup("pipe:1");
    if (!context->url)
        return fl_fail_memory(err);
    fl_av_forget();
    return check_written(muxer, avio_open(&context->pb, context->url, AVIO_FLAG_WRITE), err);
}

static fl_status write_header(fl_muxer *muxer, const fl_target *target, fl_error *err)
{
    AVFormatContext *context = muxer->context;
    const fl_texts *wanted = &muxer->spec->format_options;
    AVDictionary *options = NULL;
    if (target->is_y4m)
        context->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL; /* For more than 8 bits. */
    /* A plain MP4 has to go back to its start. */
    if (context->pb && !context->pb->seekable && av_match_name(context->oformat->name, "mp4,mov,ipod"))
        av_dict_set(&options, "movflags", "frag_keyframe+delay_moov+default_base_moof", 0);

    fl_status status = fl_av_add_pairs(&options, wanted, err);
    fl_av_forget();
    const int code = status == FL_OK ? avformat_write_header(context, &options) : 0;
    if (code == AVERROR(EINVAL) || code == AVERROR(ERANGE))
        status = fl_fail(err, FL_ERR_USAGE, "cannot write '%s': %s; check the codec and the format options",
                         muxer->spec->url, fl_av_reason(code).text);
    else if (status == FL_OK)
        status = check_written(muxer, code, err);
    if (status == FL_OK)
        status = fl_av_check_consumed(options, wanted, context->oformat->name, err);
    av_dict_free(&options);
    return status;
}

static fl_status set_up(fl_muxer *muxer, const fl_muxer_request *request, fl_error *err)
{
    if (avformat_alloc_output_context2(&muxer->context, request->target->muxer, NULL, NULL) < 0)
        return fl_fail_memory(err);
    FL_TRY(add_video(muxer, request, err));
    FL_TRY(fl_tracks_carry(&muxer->tracks, muxer->context, request, err));
    FL_TRY(open_file(muxer, err));
    return write_header(muxer, request->target, err);
}

fl_status fl_muxer_open(fl_muxer **out, const fl_muxer_request *request, fl_error *err)
{
    fl_muxer *muxer = calloc(1, sizeof *muxer);
    if (!muxer)
        return fl_fail_memory(err);
    muxer->spec = request->spec;
    const fl_status status = set_up(muxer, request, err);
    if (status == FL_OK)
        *out = muxer;
    else
        fl_muxer_close(muxer);
    return status;
}

void fl_muxer_close(fl_muxer *muxer)
{
    if (!muxer)
        return;
    if (muxer->context)
        avio_closep(&muxer->context->pb);
    avformat_free_context(muxer->context);
    fl_output_file_close(&muxer->file);
    free(muxer->tracks.outputs);
    free(muxer);
}

static int output_track(const fl_muxer *muxer, const fl_packet *packet)
{
    if (packet->stream_index == FL_ENCODED_TRACK)
        return 0;
    return packet->stream_index < muxer->tracks.count ? muxer->tracks.outputs[packet->stream_index] : -1;
}

bool fl_muxer_takes(const fl_muxer *muxer, const fl_packet *packet)
{
    return output_track(muxer, packet) >= 0;
}

fl_status fl_muxer_write(fl_muxer *muxer, fl_packet *packet, fl_error *err)
{
    packet->stream_index = output_track(muxer, packet);
    const AVRational time_base = muxer->context->streams[packet->stream_index]->time_base;
    av_packet_rescale_ts(packet, packet->time_base, time_base);
    packet->time_base = time_base;
    packet->pos = -1;
    fl_av_forget();
    return check_written(muxer, av_interleaved_write_frame(muxer->context, packet), err);
}

fl_status fl_muxer_finish(fl_muxer *muxer, fl_error *err)
{
    fl_av_forget();
    FL_TRY(check_written(muxer, av_write_trailer(muxer->context), err));
    FL_TRY(check_written(muxer, avio_closep(&muxer->context->pb), err));
    return fl_output_file_commit(&muxer->file, err);
}
