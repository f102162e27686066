/* Segments, clips, or a live pipeline's one file, written in fragments so that a kill or a full disk leaves
 * every file playable. */
#include "media/muxer.h"
#include "media/retention.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "media/growing_file.h"
#include "media/interleaver.h"
#include "media/pre_roll.h"

/* Cameras bundle their sound, so it comes late. The wait and a fragment together are what a kill loses. */
static const double LIVE_PATIENCE_SECONDS = 0.8, FILE_PATIENCE_SECONDS = 30;
static const double ROUNDING_SECONDS = 1e-6;
static const double RETENTION_SECONDS = 60; /* Between two checks while no new file begins. */

typedef struct {
    fl_sink base;
    fl_interleaver interleaver;
    AVFormatContext *model; /* Tells the tracks' types between segments. */
    fl_muxer muxer;
    fl_growing_file file;
    bool has_video;
    double clock_offset; /* From the packets' times to the wall clock. */
    double next_cut, next_retention;
    bool has_warned;
    fl_pre_roll pre_roll;
    double clip_ends, latest_shown;
    fl_clip written; /* The times of the open file. */
} recording_sink;

static void apply_retention(recording_sink *sink)
{
    const fl_output_spec *spec = sink->base.request.spec;
    const fl_retention limits = { spec->keep_days * 86400, spec->keep_gb * 1e9, sink->file.path.text };
    fl_error err;
    sink->next_retention = fl_now() + RETENTION_SECONDS;
    if ((limits.max_age == 0 && limits.max_bytes == 0) || fl_retain(spec->url, limits, &err) == FL_OK)
        return;
    if (!sink->has_warned)
        fl_log(FL_LOG_WARNING, sink->base.request.name, "%s", err.text);
    sink->has_warned = true;
}

static fl_status begin_segment(recording_sink *sink, double seconds, fl_error *err)
{
    const fl_sink_request *request = &sink->base.request;
    const fl_output_spec *spec = request->spec;
    const bool is_pattern = fl_output_is_pattern(spec);
    sink->file = (fl_growing_file){ .may_replace = !is_pattern && spec->overwrite && !request->is_resumed,
                                    .makes_folders = is_pattern || spec->makes_folders };
    if (is_pattern)
        sink->file.path = fl_pattern_expand(spec->url, (time_t)(seconds + sink->clock_offset));
    else
        av_strlcpy(sink->file.path.text, spec->url, sizeof sink->file.path.text);
    /* Keyframes come up to a frame early, so the cut takes the nearest. */
    sink->written = (fl_clip){ sink->file.path.text, seconds, seconds };
    sink->next_cut =
        spec->segment > 0 ? seconds + spec->segment - request->target->keyframe_seconds / 2 : INFINITY;
    sink->has_video = false;
    sink->latest_shown = seconds;

    const bool is_mp4 = av_match_name(request->target->muxer->name, "mp4,mov");
    FL_TRY(fl_muxer_create(&sink->muxer, &sink->base.request,
                           is_mp4 ? "movflags=frag_keyframe+delay_moov+default_base_moof,frag_duration=500000"
                                  : "cluster_time_limit=500",
                           err));
    int code = fl_growing_file_open(&sink->file);
    sink->muxer.context->pb = sink->file.io;
    sink->muxer.starts_at_zero = true;
    if (code >= 0)
        FL_TRY(fl_muxer_write_header(&sink->muxer, &code, err));
    return fl_check_written(spec->url, code, err);
}

/* Readers do not recognise a TS file of only a few packets, so empty ones are added. */
static void pad_short_ts(recording_sink *sink)
{
    static const uint8_t empty[188] = { 0x47, 0x1f, 0xff, 0x10 };
    for (size_t bytes = fl_growing_file_pending(&sink->file); bytes < 24 * sizeof empty;
         bytes += sizeof empty)
        avio_write(sink->file.io, empty, sizeof empty);
}

static fl_status commit(recording_sink *sink, fl_error *err)
{
    const bool is_new = sink->file.committed == 0;
    if (is_new && strcmp(sink->muxer.context->oformat->name, "mpegts") == 0)
        pad_short_ts(sink);
    FL_TRY(fl_check_written(sink->base.request.spec->url, fl_growing_file_commit(&sink->file), err));
    sink->base.has_delivered = true;
    if (is_new)
        fl_log(FL_LOG_DEBUG, sink->base.request.name, "recording to '%s'", sink->file.path.text);
    if (is_new)
        apply_retention(sink);
    return FL_OK;
}

static bool writes_clips(const recording_sink *sink)
{
    return sink->base.request.spec->when == FL_WHEN_MOTION;
}

/* A clip that a failure has cut short plays too, so it is told of as well. */
static void close_file(recording_sink *sink)
{
    const fl_sink_request *request = &sink->base.request;
    const bool is_clip = writes_clips(sink) && sink->file.io && sink->file.committed > 0;
    fl_muxer_free(&sink->muxer);
    fl_growing_file_close(&sink->file);
    if (!is_clip)
        return;
    apply_retention(sink);
    request->on_clip(request->context, &sink->written);
    sink->file.path.text[0] = '\0'; /* The next may be weeks away, so this one must be able to expire. */
}

static fl_status end_segment(recording_sink *sink, fl_error *err)
{
    fl_av_forget();
    fl_status status = FL_OK;
    if (sink->has_video)
        status = fl_check_written(sink->base.request.spec->url, av_write_trailer(sink->muxer.context), err);
    if (sink->has_video && status == FL_OK)
        status = commit(sink, err);
    close_file(sink);
    return status;
}

static fl_status record(recording_sink *sink, AVPacket *packet, fl_error *err)
{
    const fl_packet_info info = fl_packet_describe(packet);
    if (sink->muxer.context && info.is_keyframe && info.seconds >= sink->next_cut)
        FL_TRY(end_segment(sink, err));
    if (!sink->muxer.context && !info.is_video && sink->base.request.is_live)
        return FL_OK;
    if (!sink->muxer.context)
        FL_TRY(begin_segment(sink, info.seconds, err));
    /* A muxer gives a fragment whole, when it gets the packet after it. */
    const unsigned before = fl_growing_file_pending(&sink->file);
    FL_TRY(fl_check_written(sink->base.request.spec->url, fl_muxer_write(&sink->muxer, packet, false), err));
    const bool is_playable = sink->has_video && fl_growing_file_pending(&sink->file) > before;
    sink->has_video |= info.is_video;
    if (info.is_video && info.seconds >= sink->latest_shown) {
        sink->latest_shown = info.seconds;
        sink->written.end = info.seconds + info.duration;
    }
    return is_playable ? commit(sink, err) : FL_OK;
}

static fl_status begin_clip(recording_sink *sink, fl_error *err)
{
    fl_status status = FL_OK;
    for (int i = 0; status == FL_OK && i < sink->pre_roll.count; i++) {
        AVPacket *copy = av_packet_clone(sink->pre_roll.packets[i]);
        status = copy ? record(sink, copy, err) : fl_fail_memory(err);
        av_packet_free(&copy);
    }
    return status;
}

/* The pre-roll goes on filling during a clip, so that one which follows at once is whole too. */
static fl_status record_if_moving(recording_sink *sink, AVPacket *packet, fl_error *err)
{
    const fl_packet_info info = fl_packet_describe(packet);
    if (!fl_pre_roll_add(&sink->pre_roll, packet))
        return fl_fail_memory(err);
    if (info.follows_motion)
        sink->clip_ends = fmax(sink->clip_ends, info.seconds + sink->base.request.spec->post_roll);
    if (!sink->muxer.context)
        return info.follows_motion ? begin_clip(sink, err) : FL_OK;
    /* Frames may come ahead of their turn, so the cut waits until none before it is missing. */
    const bool is_over = info.is_video && info.seconds > sink->latest_shown &&
                         (double)packet->dts * av_q2d(packet->time_base) > sink->clip_ends + ROUNDING_SECONDS;
    return is_over ? end_segment(sink, err) : record(sink, packet, err);
}

static fl_status record_due(recording_sink *sink, bool no_more_come, fl_error *err)
{
    fl_status status = FL_OK;
    for (AVPacket *packet;
         status == FL_OK && (packet = fl_interleaver_take(&sink->interleaver, no_more_come));) {
        status = (writes_clips(sink) ? record_if_moving : record)(sink, packet, err);
        av_packet_free(&packet);
    }
    return status;
}

static bool is_awaited(const AVStream *track)
{
    return track->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE;
}

static fl_status write_packet(fl_sink *base, fl_packet *packet, fl_error *err)
{
    recording_sink *sink = (recording_sink *)base;
    const fl_packet_info info = fl_packet_describe(packet);
    if (base->request.is_live && info.is_video)
        sink->clock_offset = fl_wall_now() - info.seconds;
    if (fl_now() > sink->next_retention)
        apply_retention(sink);
    const AVStream *track = sink->model->streams[fl_layout_track_of(base->request.layout, packet)];
    if (!fl_interleaver_add(&sink->interleaver, packet, is_awaited(track)))
        return fl_fail_memory(err);
    return record_due(sink, false, err);
}

static fl_status finish(fl_sink *base, fl_error *err)
{
    recording_sink *sink = (recording_sink *)base;
    FL_TRY(record_due(sink, true, err));
    if (sink->muxer.context)
        FL_TRY(end_segment(sink, err));
    apply_retention(sink);
    return FL_OK;
}

static void close_sink(fl_sink *base)
{
    recording_sink *sink = (recording_sink *)base;
    close_file(sink);
    fl_pre_roll_free(&sink->pre_roll);
    fl_interleaver_free(&sink->interleaver);
    avformat_free_context(sink->model);
    free(sink);
}

fl_status fl_recording_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err)
{
    recording_sink *sink = malloc(sizeof *sink);
    if (!sink)
        return fl_fail_memory(err);
    *sink =
        (recording_sink){ { *request, false, write_packet, finish, close_sink },
                          { .patience = request->is_live ? LIVE_PATIENCE_SECONDS : FILE_PATIENCE_SECONDS },
                          fl_layout_instantiate(request->layout),
                          .clock_offset = fl_wall_now() };
    sink->pre_roll.seconds = request->spec->pre_roll;
    /* Waiting for motion is working; but after a failure, only a clip on the disk shows that. */
    sink->base.has_delivered = writes_clips(sink) && !request->is_resumed;
    *out = &sink->base;
    if (!sink->model)
        return fl_fail_memory(err);
    for (unsigned i = 0; i < sink->model->nb_streams; i++)
        sink->interleaver.awaited_tracks += is_awaited(sink->model->streams[i]);
    apply_retention(sink); /* On a full disk, this may be what makes room. */
    return FL_OK;
}
