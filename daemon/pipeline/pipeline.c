/* A run from start to end, and the decoder thread's part in it. */
#include "pipeline/state.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"

/* Hours of sound; more than that before the first picture means that none is coming. */
enum { MAX_EARLY_PACKETS = 1 << 20 };

/* Outputs open only when the first picture shows its format, so what comes before it waits here. */
typedef struct {
    fl_frame *frame;
    fl_packet **packets;
    int count, capacity;
} opening;

static fl_status choose_backend(fl_pipeline *p, fl_error *err)
{
    if (p->job->choice) {
        p->choice = *p->job->choice;
        return FL_OK;
    }
    double seconds;
    /* The format is only a guess, so a chain that does not suit it may yet suit the real one. */
    if (fl_estimate_job_seconds(p->spec, &p->source->info, &seconds, err) != FL_OK)
        seconds = INFINITY;
    return fl_backends_choose(p->job->backends, p->spec, seconds, &p->choice, err);
}

static fl_status start_source(fl_pipeline *p, fl_error *err)
{
    FL_TRY(choose_backend(p, err));
    fl_backend *backend = p->account.backend = p->choice.backend;
    p->account.arena = p->job->arena;
    p->is_direct = fl_backend_describe(backend)->shares_host_memory;
    FL_TRY(fl_stream_create(backend, &p->upload, err));
    FL_TRY(fl_stream_create(backend, &p->compute, err));
    FL_TRY(fl_stream_create(backend, &p->download, err));
    FL_TRY(fl_pool_create(&p->input_pool, &p->account, err));
    if (p->job->progress)
        p->job->progress->total = p->source->info.frame_count;
    const fl_source_setup setup = { p->spec->name, backend, p->upload, p->input_pool, p->slot_count + 1 };
    return p->source->start(p->source, &setup, err);
}

static fl_status read_item(fl_pipeline *p, fl_item *item, fl_error *err)
{
    const double started = fl_now();
    const fl_status status = p->source->read(p->source, item, err);
    p->timers[FL_STAGE_DECODE].seconds += fl_now() - started;
    p->timers[FL_STAGE_DECODE].count += status == FL_OK && item->frame;
    return status;
}

static fl_status keep_early_packet(opening *first, fl_packet *packet, fl_error *err)
{
    if (first->count == first->capacity) {
        const int capacity = 2 * first->capacity + 64;
        fl_packet **packets =
            capacity > MAX_EARLY_PACKETS ? NULL : reallocarray(first->packets, capacity, sizeof(fl_packet *));
        if (!packets) {
            fl_packet_free(packet);
            return fl_fail(err, FL_ERR_IO, "the input has hours of sound and still no picture; check it");
        }
        first->packets = packets;
        first->capacity = capacity;
    }
    first->packets[first->count++] = packet;
    return FL_OK;
}

static fl_status start(fl_pipeline *p, opening *first, fl_error *err)
{
    FL_TRY(start_source(p, err));
    while (!first->frame) {
        fl_item item;
        FL_TRY(read_item(p, &item, err));
        first->frame = item.frame;
        if (item.packet)
            FL_TRY(keep_early_packet(first, item.packet, err));
    }
    FL_TRY(fl_outputs_open(p, &first->frame->picture.format, err));
    FL_TRY(fl_stages_start(p, first->frame, err));
    return p->spec->events ? fl_event_log_begin(p->job->events, err) : FL_OK;
}

static void publish(fl_pipeline *p, fl_frame *frame)
{
    if (p->failed) {
        fl_frame_free(frame);
        return;
    }
    p->inputs[p->frames_in++ % (p->slot_count + 1)] = frame;
    fl_ring_release(&p->ring, FL_RING_DECODE);
}

static bool wants_more_than_one_frame(const fl_pipeline *p)
{
    for (int i = 0; i < p->output_count; i++)
        if (!p->outputs[i].target.is_picture)
            return true;
    return p->source->info.is_still; /* Reading to its end is what shows whether it was damaged. */
}

static void feed(fl_pipeline *p, opening *first)
{
    for (int i = 0; i < first->count; i++) {
        if (p->failed)
            fl_packet_free(first->packets[i]);
        else
            fl_outputs_deal(p, NULL, first->packets[i]);
    }
    free(first->packets);
    publish(p, first->frame);

    fl_error err = { "" };
    fl_item item;
    const bool wants_more = wants_more_than_one_frame(p);
    /* Waiting for room before decoding, not after, holds one frame fewer. */
    for (int64_t n; wants_more && !p->failed && fl_ring_acquire(&p->ring, FL_RING_DECODE, &n);) {
        const fl_status status = read_item(p, &item, &err);
        if (status != FL_OK) {
            const bool discards = *p->job->stop && p->job->stop_discards && !p->source->info.is_still;
            fl_pipeline_check(p, status == FL_END && !discards ? FL_OK : status, &err);
            return;
        }
        if (item.frame)
            publish(p, item.frame);
        else
            fl_outputs_deal(p, NULL, item.packet);
    }
}

static double mean(fl_timer timer)
{
    return timer.count ? timer.seconds / (double)timer.count : 0;
}

static void take_stats(const fl_pipeline *p, fl_stats *stats)
{
    const fl_source_info *source = &p->source->info;
    stats->choice = p->choice;
    stats->decoder = source->decoder;
    stats->decoder_reason = source->decoder_reason;
    stats->damage = source->damage;
    stats->host_frame_copies = source->host_copies;
    stats->frames_in = p->frames_in;
    stats->frames_dropped = p->frames_in - p->frames_completed;
    stats->device_bytes = p->account.bytes[FL_MEMORY_DEVICE];
    stats->pinned_bytes = p->account.bytes[FL_MEMORY_PINNED];
    stats->branch_count = p->branch_count;
    stats->output_count = p->output_count;

    double *stages = stats->stage_seconds;
    for (fl_stage stage = 0; stage <= FL_STAGE_DOWNLOAD; stage++)
        stages[stage] = mean(p->timers[stage]);
    for (const fl_branch *branch = p->branches; branch < p->branches + p->branch_count; branch++) {
        stats->host_frame_copies += branch->info->host_copies;
        stages[FL_STAGE_ENCODE] = fmax(stages[FL_STAGE_ENCODE], mean(branch->encoding));
        if (branch->frames_given > stats->frames_out)
            stats->frames_out = branch->frames_given;
    }
    for (int i = 0; i < p->output_count; i++) {
        const fl_output *output = &p->outputs[i];
        stats->outputs[i].url = output->spec->url;
        stats->outputs[i].encoder = output->branch->info->name;
        stats->outputs[i].frames = output->branch->frames_given;
        stages[FL_STAGE_WRITE] = fmax(
            stages[FL_STAGE_WRITE], mean((fl_timer){ output->write_seconds, output->branch->frames_given }));
    }
}

static void run(fl_pipeline *p, double started, fl_stats *stats)
{
    fl_error err = { "" };
    opening first = { 0 };
    fl_ring_init(&p->ring, p->slot_count);
    fl_pipeline_check(p, start(p, &first, &err), &err);
    stats->startup_seconds = fl_now() - started;
    const long reservations_at_start = p->account.reservations;

    feed(p, &first);
    fl_stages_finish(p);
    fl_outputs_finish(p);
    stats->seconds = fl_now() - started;
    stats->frame_allocations_after_start = p->account.reservations - reservations_at_start;
    if (!p->failed)
        take_stats(p, stats);

    /* NVDEC uses the upload stream to the last, and events must outlive the streams that wait on them. */
    p->source->close(p->source);
    fl_stream_destroy(p->upload);
    fl_stream_destroy(p->compute);
    fl_stream_destroy(p->download);
    fl_stages_free(p);
    fl_outputs_free(p);
    fl_pool_destroy(p->input_pool);
    fl_ring_destroy(&p->ring);
}

fl_status fl_pipeline_run(const fl_pipeline_spec *spec, const fl_job *job, fl_stats *stats, fl_error *err)
{
    const double started = fl_now();
    *stats = (fl_stats){ 0 };
    fl_source *source = job->source;
    const fl_status opened = source ? FL_OK : fl_source_open(&source, &spec->input, job->stop, err);
    if (opened != FL_OK)
        return *job->stop ? FL_END : opened;

    fl_pipeline p = {
        .spec = spec, .job = job, .source = source, .slot_count = source->info.is_still ? 1 : spec->ring.slots
    };
    run(&p, started, stats);
    *err = p.error;
    return p.status;
}
