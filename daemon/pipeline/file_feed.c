/* Feeds the ring from an input that can wait, so that nothing is dropped; and cuts the part that is asked
 * for. */
#include "pipeline/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"

/* Hours of sound; more than that before a picture means that none is coming. */
enum { MAX_HELD_PACKETS = 1 << 20 };
/* How far a container may store sound behind its picture. */
static const double SOUND_LAG_SECONDS = 1;
/* Containers round to the millisecond, so a frame that close to a cut is meant to lie on it. */
static const double ROUNDING_SECONDS = 5e-4;

typedef struct {
    fl_pipeline *pipeline;
    const fl_input_spec *spec;
    fl_source *source;
    int64_t start;
    int ticks_per_tick; /* The pipeline's, for one of the source's. */
    double shown, end;  /* Seconds: of the frames published so far, and of the part. */
    bool video_has_ended;
    /* Packets wait here until the outputs are open, and until it is known that the part reaches them. */
    fl_packet **held;
    int held_count, capacity;
} file_feed;

static fl_status hold(file_feed *f, fl_packet *packet, fl_error *err)
{
    const bool is_full = f->held_count == MAX_HELD_PACKETS;
    fl_packet **held =
        is_full ? NULL : fl_with_room(f->held, f->held_count, &f->capacity, sizeof(fl_packet *));
    if (!held) {
        fl_packet_free(packet);
        return is_full
                   ? fl_fail(err, FL_ERR_IO, "the input has hours of sound and still no picture; check it")
                   : fl_fail_memory(err);
    }
    f->held = held;
    f->held[f->held_count++] = packet;
    return FL_OK;
}

static void pass_held_on(file_feed *f, bool is_last_call)
{
    const bool knows_end = is_last_call || f->video_has_ended || f->spec->frames == 0;
    int passed = 0;
    for (; passed < f->held_count; passed++) {
        const fl_packet_info info = fl_packet_describe(f->held[passed]);
        if (!knows_end && info.seconds >= f->shown)
            break;
        if (f->pipeline->failed || info.seconds >= f->end)
            fl_packet_free(f->held[passed]);
        else
            fl_tracks_feed(f->pipeline->tracks, f->held[passed]);
    }
    f->held_count -= passed;
    if (passed > 0)
        memmove(f->held, f->held + passed, f->held_count * sizeof(fl_packet *));
}

static fl_status take_packet(file_feed *f, fl_packet *packet, fl_error *err)
{
    fl_packet_shift(packet, -fl_seconds(f->start, f->pipeline->time_base));
    if (f->start > 0 || isfinite(f->end))
        fl_packet_confine(packet, 0, f->end);
    if (f->start > 0 && fl_packet_describe(packet).seconds < 0) {
        fl_packet_free(packet);
        return FL_OK;
    }
    FL_TRY(hold(f, packet, err));
    if (f->pipeline->ready > 0)
        pass_held_on(f, false);
    return FL_OK;
}

static fl_status publish(file_feed *f, fl_frame *frame, fl_error *err)
{
    fl_pipeline *p = f->pipeline;
    const fl_status status = p->frames_in == 0 ? fl_feeder_open(p, f->source, frame, err) : FL_OK;
    if (status != FL_OK || p->job->only_plans) {
        fl_frame_free(frame);
        return status == FL_OK ? FL_END : status;
    }
    f->shown = fl_seconds(frame->pts + frame->duration, p->time_base);
    if (++p->frames_in == f->spec->frames) {
        f->video_has_ended = true;
        f->end = fmin(f->end, f->shown);
    }
    fl_monitor_count_frame(p->monitor);
    if (p->frames_in == 1)
        fl_monitor_set_state(p->monitor, FL_THE_INPUT, FL_LIVE, NULL);
    pass_held_on(f, false);
    fl_feeder_publish(p, frame);
    const bool is_done = !fl_feeder_wants_more(p) || (f->video_has_ended && fl_tracks_are_empty(p->tracks));
    return is_done ? FL_END : FL_OK;
}

static fl_status take_frame(file_feed *f, fl_frame *frame, fl_error *err)
{
    const fl_pipeline *p = f->pipeline;
    frame->pts = frame->pts * f->ticks_per_tick - f->start;
    frame->duration *= f->ticks_per_tick;
    const double seconds = fl_seconds(frame->pts, p->time_base) + ROUNDING_SECONDS;
    f->video_has_ended |= p->frames_in > 0 && seconds >= f->end;
    if (!f->video_has_ended && (f->start == 0 || seconds >= 0))
        return publish(f, frame, err);
    fl_frame_free(frame);
    return f->video_has_ended && (fl_tracks_are_empty(p->tracks) || seconds > f->end + SOUND_LAG_SECONDS)
               ? FL_END
               : FL_OK;
}

static fl_status read_all(file_feed *f, fl_error *err)
{
    fl_pipeline *p = f->pipeline;
    fl_status status = FL_OK;
    /* Waiting for room before decoding, not after, holds one frame fewer. */
    while (status == FL_OK && !p->failed && fl_ring_wait_for_room(&p->ring, INFINITY)) {
        fl_item item;
        status = fl_feeder_read(p, f->source, &item, err);
        if (status == FL_OK)
            status = item.frame ? take_frame(f, item.frame, err) : take_packet(f, item.packet, err);
    }
    if (status != FL_END)
        return status;
    if (*p->job->stop)
        return p->frames_in == 0 || (p->job->stop_discards && !p->is_still) ? FL_END : FL_OK;
    if (p->output_count == 0)
        return fl_fail(err, FL_ERR_USAGE, "'%s' has no frame from %g s on; choose an earlier start",
                       f->spec->url, f->spec->start);
    return FL_OK;
}

/* 0 if it is not known. */
static int64_t expected_frames(const fl_input_spec *spec, const fl_source_info *source)
{
    const double fps = fl_seconds(1, source->frame_rate);
    double frames =
        source->frame_count > 0 ? fmax((double)source->frame_count - spec->start * fps, 1) : INFINITY;
    if (spec->duration > 0)
        frames = fmin(frames, ceil(spec->duration * fps));
    if (spec->frames > 0)
        frames = fmin(frames, spec->frames);
    return isinf(frames) ? 0 : llround(frames);
}

static fl_status feed(file_feed *f, fl_error *err)
{
    fl_pipeline *p = f->pipeline;
    fl_source_info part = f->source->info;
    part.frame_count = expected_frames(f->spec, &part);
    p->time_base = part.time_base;
    p->frame_rate = part.frame_rate;
    p->wall_origin = (part.creation_time > 0 ? part.creation_time : fl_wall_now()) + f->spec->start;
    f->start = (int64_t)ceil((f->spec->start - 1e-9) / fl_seconds(1, p->time_base));
    f->ticks_per_tick = fl_fields_refine_time_base(p);
    f->start *= f->ticks_per_tick;
    if (p->job->progress)
        p->job->progress->total = part.frame_count;
    FL_TRY(fl_feeder_prepare(p, &part, err));
    FL_TRY(fl_feeder_start_source(p, f->source, err));
    return read_all(f, err);
}

void fl_feed_file(fl_pipeline *p)
{
    const fl_input_spec *spec = &p->spec->input;
    file_feed f = { p, spec, p->job->source, .end = spec->duration > 0 ? spec->duration : INFINITY };
    fl_error err = { "" };
    const fl_status opened =
        f.source ? FL_OK : fl_source_open(&f.source, &(fl_source_request){ spec, p->job->stop }, &err);
    if (!fl_pipeline_check(p, opened != FL_OK && *p->job->stop ? FL_END : opened, &err))
        return;
    fl_pipeline_check(p, feed(&f, &err), &err);
    if (p->ready == 0)
        f.end = -INFINITY;
    pass_held_on(&f, true);
    free(f.held);
    fl_feeder_finish(p);
    fl_feeder_close_source(p, f.source);
}
