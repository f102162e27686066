/* Each output has a thread that writes, so a slow disk or server holds up no encoder. In a live pipeline it
 * also opens the output, again and again if need be. */
#include "pipeline/state.h"

#include <math.h>

#include "base/clock.h"
#include "base/log.h"

/* A disk may pause for many seconds and lose nothing. Viewers would rather skip than fall behind. */
enum { QUEUED_PACKETS = 64, QUEUED_FOR_DISK = 2048, QUEUED_FOR_NETWORK = 192, MAX_LIVE_BYTES = 64 << 20 };
static const double STALE_SECONDS = 1;

static int index_of(const fl_output *output)
{
    return (int)(output - output->pipeline->outputs);
}

static void note_overrun(fl_output *output, bool is_overrun)
{
    output->is_overrun = is_overrun;
    if (is_overrun)
        fl_monitor_count_drop(output->pipeline->monitor, index_of(output));
    if (is_overrun && !output->has_warned && output->is_open)
        fl_log(FL_LOG_WARNING, output->pipeline->spec->name,
               "'%s' cannot keep up, so it skips frames; check it, or lower its bitrate", output->spec->url);
    output->has_warned |= is_overrun && output->is_open;
}

void fl_writer_give(fl_output *output, fl_packet *packet)
{
    const fl_packet_info info = fl_packet_describe(packet);
    const bool is_live = output->pipeline->is_live;
    /* After a lost frame, those that follow are of no use until a keyframe. */
    const bool is_useful = !info.is_video || info.is_keyframe || !output->is_overrun;
    const bool fits = atomic_fetch_add(&output->bytes_queued, info.bytes) < MAX_LIVE_BYTES || !is_live;
    const bool is_queued =
        is_useful && fits && fl_queue_push(&output->packets, packet, is_live ? 0 : INFINITY);
    if (!is_queued) {
        output->bytes_queued -= info.bytes;
        fl_packet_free(packet);
    }
    if (info.is_video)
        note_overrun(output, !is_queued);
}

static fl_packet *take(fl_output *output, double deadline)
{
    fl_packet *packet = fl_queue_pop(&output->packets, deadline);
    if (packet)
        output->bytes_queued -= fl_packet_describe(packet).bytes;
    return packet;
}

static void discard_until(fl_output *output, double deadline)
{
    for (fl_packet *packet; (packet = take(output, deadline));)
        fl_packet_free(packet);
}

/* A server that does not answer has a deadline, so only a disk or a pipe can get a writer stuck. */
static void mark_busy(const fl_output *output)
{
    if (output->target.kind != FL_TARGET_NETWORK)
        fl_monitor_busy(output->pipeline->monitor, FL_STAGE_WRITE, index_of(output), 0);
}

static fl_status open_sink(fl_output *output, fl_error *err)
{
    fl_pipeline *p = output->pipeline;
    const fl_sink_request request = { p->spec->name,
                                      output->spec,
                                      &output->target,
                                      output->layout,
                                      p->job->stop,
                                      p->is_live,
                                      output->has_delivered,
                                      fl_pipeline_report_clip,
                                      p };
    mark_busy(output);
    const fl_status status = fl_sink_open(&output->sink, &request, err);
    fl_monitor_idle(p->monitor, FL_STAGE_WRITE, index_of(output));
    output->is_open = status == FL_OK;
    return status;
}

static fl_status write_packet(fl_output *output, fl_packet *packet, fl_error *err)
{
    fl_monitor *monitor = output->pipeline->monitor;
    const fl_packet_info info = fl_packet_describe(packet);
    const double started = fl_now();
    mark_busy(output);
    const fl_status status = output->sink->write(output->sink, packet, err);
    const double seconds = fl_now() - started;
    fl_monitor_idle(monitor, FL_STAGE_WRITE, index_of(output));
    fl_monitor_count_bytes(monitor, index_of(output), status == FL_OK ? info.bytes : 0);
    if (info.is_video)
        fl_monitor_time_stage(monitor, FL_STAGE_WRITE, index_of(output), seconds);
    output->write_seconds += seconds;
    return status;
}

static void announce(fl_output *output)
{
    fl_error text;
    fl_error_set(&text, "%s '%s'", output->target.kind == FL_TARGET_NETWORK ? "publishing to" : "writing",
                 output->spec->url);
    fl_monitor_set_state(output->pipeline->monitor, index_of(output), FL_LIVE,
                         output->pipeline->is_live ? text.text : NULL);
    fl_retry_succeed(&output->retry);
    output->has_delivered = true;
}

/* Until the packets end, or the sink fails. */
static fl_status write_all(fl_output *output, fl_error *err)
{
    const fl_pipeline *p = output->pipeline;
    fl_sink *sink = output->sink;
    fl_status status = FL_OK;
    bool has_begun = !p->is_live, is_announced = false;
    for (fl_packet *packet; status == FL_OK && (packet = take(output, INFINITY)); fl_packet_free(packet)) {
        has_begun |= fl_packet_describe(packet).is_keyframe;
        if (!has_begun || (p->failed && !p->is_live))
            continue;
        status = write_packet(output, packet, err);
        if (status == FL_OK && sink->has_delivered && !is_announced)
            announce(output);
        is_announced = sink->has_delivered;
        if (status == FL_OK && fl_target_takes_one_frame(&output->target) && p->is_live)
            status = FL_END;
    }
    /* What a camera has shown cannot be had again, so that is kept even if the pipeline has failed. */
    if (status != FL_OK && status != FL_END)
        return status;
    return has_begun && (p->is_live || !p->failed) ? sink->finish(sink, err) : FL_OK;
}

static void close_sink(fl_output *output)
{
    if (output->sink)
        output->sink->close(output->sink);
    output->sink = NULL;
    output->is_open = false;
}

static fl_status keep_writing(fl_output *output, fl_error *err)
{
    fl_pipeline *p = output->pipeline;
    for (bool is_first = true;; is_first = false) {
        fl_retry_attempt(&output->retry);
        fl_status status = open_sink(output, err);
        if (status == FL_OK && (!is_first || fl_now() - output->retry.attempted > STALE_SECONDS)) {
            discard_until(output, 0);
            output->branch->wants_keyframe = true;
        }
        if (status == FL_OK)
            status = write_all(output, err);
        close_sink(output);
        if (status == FL_OK || (status == FL_ERR_USAGE && !output->has_delivered) ||
            output->target.kind == FL_TARGET_FILE)
            return status;
        if (!*p->job->stop || output->target.kind != FL_TARGET_NETWORK)
            fl_monitor_set_state(p->monitor, index_of(output), FL_OFFLINE, err->text);
        discard_until(output, *p->job->stop ? INFINITY : fl_retry_fail(&output->retry));
        /* An input that ends by itself was to be delivered, so an output that took none of it has failed. */
        if (fl_queue_has_ended(&output->packets))
            return output->has_delivered || *p->job->stop ? FL_OK : status;
    }
}

static void *run_writer_thread(void *argument)
{
    fl_output *output = argument;
    fl_pipeline *p = output->pipeline;
    output->status = (p->is_live ? keep_writing : write_all)(output, &output->error);
    const bool has_failed = output->status != FL_OK;
    fl_monitor_set_state(p->monitor, index_of(output), has_failed ? FL_FAILED : FL_DONE,
                         has_failed ? output->error.text : NULL);
    if (has_failed && ++p->outputs_failed == p->output_count)
        fl_pipeline_check(p, output->status, &output->error);
    else if (has_failed && p->is_live)
        fl_log(FL_LOG_ERROR, p->spec->name, "%s", output->error.text); /* The run may go on for months. */
    discard_until(output, INFINITY);
    close_sink(output);
    return NULL;
}

fl_status fl_writer_start(fl_output *output, fl_error *err)
{
    const bool is_live = output->pipeline->is_live;
    const int capacity = output->branch->info->packets_hold_frames  ? FL_QUEUED_RAW_PACKETS
                         : !is_live                                 ? QUEUED_PACKETS
                         : output->target.kind == FL_TARGET_NETWORK ? QUEUED_FOR_NETWORK
                                                                    : QUEUED_FOR_DISK;
    FL_TRY(fl_queue_init(&output->packets, capacity, err));
    if (!is_live)
        FL_TRY(open_sink(output, err));
    const fl_status status = fl_thread_start(&output->thread, "fl-write", run_writer_thread, output, err);
    if (status != FL_OK)
        close_sink(output);
    return status;
}
