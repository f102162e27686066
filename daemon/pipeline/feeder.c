/* What feeding a file and feeding a live input share. */
#include "pipeline/state.h"

#include <math.h>

#include "base/clock.h"

static fl_status choose_backend(fl_pipeline *p, const fl_source_info *source, fl_error *err)
{
    if (p->job->choice) {
        p->choice = *p->job->choice;
        return FL_OK;
    }
    double seconds;
    /* The format is only a guess, so a chain that does not suit it may yet suit the real one. */
    if (!source || fl_estimate_job_seconds(p->spec, source, &seconds, err) != FL_OK)
        seconds = INFINITY;
    return fl_backends_choose(p->job->backends, p->spec, seconds, &p->choice, err);
}

static void deal_to_all(void *pipeline, fl_packet *packet)
{
    fl_error err;
    if (packet)
        fl_outputs_deal(pipeline, NULL, packet);
    else
        fl_pipeline_check(pipeline, fl_fail_memory(&err), &err);
}

fl_status fl_feeder_prepare(fl_pipeline *p, const fl_source_info *source, fl_error *err)
{
    FL_TRY(choose_backend(p, source, err));
    p->is_still = source && source->is_still;
    p->slot_count = p->ring.slots = p->is_still ? 1 : p->spec->ring.slots;
    fl_backend *backend = p->account.backend = p->choice.backend;
    p->account.arena = p->job->arena;
    p->is_direct = fl_backend_describe(backend)->shares_host_memory;
    FL_TRY(fl_stream_create(backend, &p->upload, err));
    FL_TRY(fl_stream_create(backend, &p->compute, err));
    FL_TRY(fl_stream_create(backend, &p->download, err));
    FL_TRY(
        fl_tracks_create(&p->tracks, p->spec->name, p->is_live, (fl_packet_outlet){ deal_to_all, p }, err));
    return fl_pool_create(&p->input_pool, &p->account, FL_MEMORY_PINNED, err);
}

fl_status fl_feeder_start_source(fl_pipeline *p, fl_source *source, fl_error *err)
{
    const fl_source_setup setup = { p->spec->name,
                                    p->choice.backend,
                                    p->upload,
                                    p->input_pool,
                                    p->slot_count + 1 + p->is_live,
                                    p->is_live ? NULL : p->pipelines_running };
    if (source->skip_towards && p->spec->input.start > 0 && !source->info.may_return)
        source->skip_towards(source, p->spec->input.start);
    return source->start(source, &setup, err);
}

fl_status fl_feeder_read(fl_pipeline *p, fl_source *source, fl_item *item, fl_error *err)
{
    /* A pipe may be silent for as long as it likes. */
    if (source->info.may_return || source->info.is_stored)
        fl_monitor_busy(p->monitor, FL_STAGE_DECODE, 0,
                        p->spec->input.access.timeout + FL_UNDECODABLE_SECONDS);
    const double started = fl_now() - source->info.idle_seconds;
    const fl_status status = source->read(source, item, err);
    const double now = fl_now(), seconds = fmax(now - source->info.idle_seconds - started, 0);
    fl_monitor_idle(p->monitor, FL_STAGE_DECODE, 0);
    p->timers[FL_STAGE_DECODE].seconds += seconds;
    if (status == FL_OK && item->frame) {
        item->frame->arrival = now;
        p->timers[FL_STAGE_DECODE].count++;
        fl_monitor_time_stage(p->monitor, FL_STAGE_DECODE, 0, seconds);
        fl_monitor_describe_input(p->monitor, fl_backend_describe(p->choice.backend)->kind_name,
                                  source->info.decoder, &item->frame->picture.format);
    }
    return status;
}

void fl_feeder_close_source(fl_pipeline *p, fl_source *source)
{
    const long earlier_copies = p->source_info.host_copies;
    if (source->info.decoder) {
        p->source_info = source->info;
        p->source_info.container = NULL;
        p->source_info.colour_extras = NULL;
        p->source_info.host_copies += earlier_copies;
    }
    source->close(source);
}

fl_status fl_feeder_open(fl_pipeline *p, const fl_source *source, const fl_frame *first, fl_error *err)
{
    fl_fields_open(p, first);
    FL_TRY(fl_outputs_open(p, &source->info, &first->picture.format, err));
    FL_TRY(fl_stages_start(p, first, err));
    if (p->job->only_plans)
        return FL_OK;
    FL_TRY(fl_outputs_start(p, err));
    if (p->spec->events && !p->is_live)
        FL_TRY(fl_event_log_begin(p->job->events, err));
    p->ready = fl_now();
    p->reservations_when_ready = p->account.reservations;
    return FL_OK;
}

static void put_in_ring(fl_pipeline *p, fl_frame *frame)
{
    if (p->failed) {
        fl_frame_free(frame);
        return;
    }
    p->inputs[p->frames_published++ % (p->slot_count + 1)] = frame;
    fl_ring_release(&p->ring, FL_RING_DECODE);
}

/* The filters count on a second field, so a camera that is in a hurry drops its next frame instead. */
void fl_feeder_publish(fl_pipeline *p, fl_frame *frame)
{
    fl_frame *second_field = fl_fields_split(p, frame);
    put_in_ring(p, frame);
    if (second_field && fl_ring_wait_for_room(&p->ring, INFINITY))
        put_in_ring(p, second_field);
    else
        fl_frame_free(second_field);
}

bool fl_feeder_wants_more(const fl_pipeline *p)
{
    for (int i = 0; i < p->output_count; i++)
        if (!fl_target_takes_one_frame(&p->outputs[i].target))
            return true;
    return p->is_still; /* Reading to its end is what shows whether it was damaged. */
}

void fl_feeder_finish(fl_pipeline *p)
{
    if (p->ready > 0 && !p->failed)
        fl_tracks_flush(p->tracks);
    fl_stages_finish(p);
    fl_outputs_finish(p);
}
