/* A run from start to end. */
#include "pipeline/state.h"

#include <math.h>

#include "base/clock.h"

static double mean(fl_timer timer)
{
    return timer.count ? timer.seconds / (double)timer.count : 0;
}

static void take_stats(const fl_pipeline *p, fl_stats *stats)
{
    const fl_source_info *source = &p->source_info;
    stats->choice = p->choice;
    stats->input = p->request.input;
    stats->frame_rate = p->frame_rate;
    stats->codec = source->codec;
    stats->decoder = source->decoder;
    stats->decoder_reason = source->decoder_reason;
    stats->decoders = source->decoders;
    stats->damage = source->damage;
    stats->host_frame_copies = source->host_copies;
    stats->frames_in = p->frames_in;
    stats->frames_dropped = p->frames_dropped;
    stats->seconds = fl_now() - p->started;
    stats->startup_seconds = p->ready - p->started;
    stats->frame_allocations_after_start = p->account.reservations - p->reservations_when_ready;
    stats->device_bytes = p->account.bytes[FL_MEMORY_DEVICE] + source->own_bytes[FL_MEMORY_DEVICE];
    stats->pinned_bytes = p->account.bytes[FL_MEMORY_PINNED] + source->own_bytes[FL_MEMORY_PINNED];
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
        stats->outputs[i].width = output->branch->info->format.width;
        stats->outputs[i].height = output->branch->info->format.height;
        stats->outputs[i].branch = (int)(output->branch - p->branches);
        stages[FL_STAGE_WRITE] = fmax(
            stages[FL_STAGE_WRITE], mean((fl_timer){ output->write_seconds, output->branch->frames_given }));
    }
}

static void tear_down(fl_pipeline *p)
{
    /* Events must outlive the streams that wait on them. */
    fl_stream_destroy(p->upload);
    fl_stream_destroy(p->compute);
    fl_stream_destroy(p->download);
    fl_stages_free(p);
    fl_planning_free(p);
    fl_outputs_free(p);
    fl_tracks_destroy(p->tracks);
    fl_pool_destroy(p->input_pool);
    fl_ring_destroy(&p->ring);
}

fl_status fl_pipeline_run(const fl_pipeline_spec *spec, const fl_job *job, fl_stats *stats, fl_error *err)
{
    static atomic_int running;
    fl_pipeline p = { spec,
                      job,
                      job->monitor,
                      !job->source && fl_pipeline_is_live(spec),
                      .pipelines_running = &running,
                      .started = fl_now() };
    /* It is the monitor that logs a live pipeline's faults. */
    fl_monitor *own_monitor = p.is_live &&!p.monitor ? p.monitor = fl_monitor_create(spec->name) : NULL;
    fl_ring_init(&p.ring, spec->ring.slots);
    running++;
    (p.is_live ? fl_feed_live : fl_feed_file)(&p);
    running--;

    *stats = (fl_stats){ p.choice,
                         .has_lost_outputs = p.outputs_failed > 0 && p.outputs_failed == p.output_count };
    if (!p.failed)
        take_stats(&p, stats);
    tear_down(&p);
    fl_monitor_destroy(own_monitor);
    *err = p.error;
    return p.status;
}
