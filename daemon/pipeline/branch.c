/* Each branch has a thread that encodes, so a slow encoder holds up no other. */
#include "pipeline/state.h"

#include <math.h>

#include "base/clock.h"

enum { QUEUED_FRAMES = 2, LIVE_QUEUED_FRAMES = 6 };
/* A longer gap in a live input is left open, since repeats would only crowd out fresh frames. */
static const double LIVE_GAP_SECONDS = 0.25;

static int index_of(const fl_branch *branch)
{
    return (int)(branch - branch->pipeline->branches);
}

static void drop(fl_branch *branch, fl_frame *frame)
{
    fl_pipeline *p = branch->pipeline;
    for (int i = 0; i < p->output_count && !frame->is_card; i++)
        if (p->outputs[i].branch == branch)
            fl_monitor_count_drop(p->monitor, i);
    fl_pipeline_drop(p, frame);
}

static void enqueue(fl_branch *branch, fl_frame *frame)
{
    fl_pipeline *p = branch->pipeline;
    const bool is_wanted = !fl_target_takes_one_frame(branch->target) || branch->frames_given == 0;
    branch->frames_given += is_wanted;
    /* At a low rate, a whole movement may lie between two frames. */
    frame->follows_motion = p->movements_begun > branch->movements_ended;
    branch->movements_ended = p->movements_ended;
    if (!is_wanted || !branch->target->muxer) {
        fl_monitor_time_latency(p->monitor, index_of(branch), p->monitor ? fl_now() - frame->arrival : 0);
        fl_frame_free(frame);
        return;
    }
    const double deadline = p->is_live ? fl_patience_deadline(&branch->patience) : INFINITY;
    while (!fl_queue_push(&branch->frames, frame, deadline)) {
        fl_frame *oldest = fl_queue_pop(&branch->frames, 0);
        branch->frames_given -= oldest != NULL;
        if (oldest)
            drop(branch, oldest);
    }
    if (p->is_live)
        fl_patience_spend(&branch->patience);
}

static int64_t tick_at(const fl_branch *branch, int64_t pts)
{
    return (int64_t)floor(fl_seconds(pts, branch->pipeline->time_base) * branch->fps + 0.5 + 1e-6);
}

bool fl_branch_claim(fl_branch *branch, const fl_frame *frame)
{
    if (branch->fps == 0 || !branch->pipeline->is_live)
        return true;
    const int64_t end = tick_at(branch, frame->pts + frame->duration);
    if (end <= branch->ticks_claimed)
        return false;
    branch->ticks_claimed = end;
    return true;
}

static void repeat(fl_branch *branch, const fl_frame *frame, int64_t until)
{
    for (fl_error err; branch->next_tick < until && !branch->pipeline->failed; branch->next_tick++) {
        fl_frame *copy = fl_frame_share(frame);
        if (!copy) {
            fl_pipeline_check(branch->pipeline, fl_fail_memory(&err), &err);
            return;
        }
        copy->pts = branch->next_tick;
        copy->duration = 1;
        enqueue(branch, copy);
    }
}

/* A frame is shown for the ticks that it covers, and in a file also through a gap that follows it. */
void fl_branch_give(fl_branch *branch, fl_frame *frame)
{
    if (branch->fps == 0) {
        enqueue(branch, frame);
        return;
    }
    const int64_t first = tick_at(branch, frame->pts), end = tick_at(branch, frame->pts + frame->duration);
    if (branch->pipeline->is_live) {
        if ((double)(first - branch->next_tick) > 1 + LIVE_GAP_SECONDS * branch->fps)
            branch->next_tick = first < end ? first : end - 1;
        repeat(branch, frame, end);
        fl_frame_free(frame);
        return;
    }
    if (branch->previous)
        repeat(branch, branch->previous, first);
    else
        branch->next_tick = first;
    repeat(branch, frame, end);
    fl_frame_free(branch->previous);
    branch->previous = frame;
}

void fl_branch_end(fl_branch *branch)
{
    if (branch->previous && branch->frames_given == 0)
        repeat(branch, branch->previous, branch->next_tick + 1);
    fl_frame_free(branch->previous);
    branch->previous = NULL;
    fl_queue_close(&branch->frames);
}

/* By time, not by count: cameras slow down in the dark. */
static bool is_keyframe_due(fl_branch *branch, const fl_frame *frame)
{
    const double seconds = fl_seconds(frame->pts, branch->time_base);
    const double gap_otherwise =
        seconds + fl_seconds(frame->duration, branch->time_base) - branch->latest_keyframe;
    const bool is_due = atomic_exchange(&branch->wants_keyframe, false) ||
                        (branch->keyframe_seconds > 0 && gap_otherwise > branch->keyframe_seconds + 1e-3);
    if (is_due)
        branch->latest_keyframe = seconds;
    return is_due;
}

/* NULL drains the encoder. Waiting for a writer does not count as encoding. */
static fl_status encode(fl_branch *branch, fl_frame *frame, fl_error *err)
{
    fl_pipeline *p = branch->pipeline;
    const double arrival = frame ? frame->arrival : 0, before = branch->encoding.seconds;
    double started = fl_now();
    branch->encoding.count += frame != NULL;
    fl_monitor_busy(p->monitor, FL_STAGE_ENCODE, index_of(branch), 0);
    fl_status status = fl_encoder_send(branch->encoder, frame, frame && is_keyframe_due(branch, frame), err);
    while (status == FL_OK) {
        fl_packet *packet;
        status = fl_encoder_receive(branch->encoder, &packet, err);
        branch->encoding.seconds += fl_now() - started;
        if (status == FL_OK)
            fl_outputs_deal(p, branch, packet);
        fl_monitor_busy(p->monitor, FL_STAGE_ENCODE, index_of(branch), 0);
        started = fl_now();
    }
    fl_monitor_idle(p->monitor, FL_STAGE_ENCODE, index_of(branch));
    if (arrival > 0) {
        fl_monitor_time_stage(p->monitor, FL_STAGE_ENCODE, index_of(branch),
                              branch->encoding.seconds - before);
        fl_monitor_time_latency(p->monitor, index_of(branch), started - arrival);
    }
    return status == FL_END ? FL_OK : status;
}

static void *run_encoder_thread(void *argument)
{
    fl_branch *branch = argument;
    fl_pipeline *p = branch->pipeline;
    fl_error err;
    for (fl_frame *frame; (frame = fl_queue_pop(&branch->frames, INFINITY));) {
        if (p->failed)
            fl_frame_free(frame);
        else if (p->encoding_ends > 0 && fl_now() > p->encoding_ends)
            drop(branch, frame);
        else
            fl_pipeline_check(p, encode(branch, frame, &err), &err);
    }
    if (!p->failed)
        fl_pipeline_check(p, encode(branch, NULL, &err), &err);
    /* Now, so that its files are not kept waiting by another branch. */
    for (fl_output *output = p->outputs; output < p->outputs + p->output_count; output++)
        if (output->branch == branch)
            fl_queue_close(&output->packets);
    return NULL;
}

fl_status fl_branch_open(fl_branch *branch, const struct AVFrame *colour_extras, const fl_format *filtered,
                         fl_error *err)
{
    fl_pipeline *p = branch->pipeline;
    const fl_encoding_spec *spec = &p->spec->outputs[branch->first_output].encoding;
    const fl_ratio rate = spec->fps > 0 ? fl_frame_rate_of(spec->fps) : p->filtered_rate;
    branch->fps = spec->fps > 0 ? fl_seconds(1, rate) : 0;
    branch->time_base = spec->fps > 0 ? (fl_ratio){ rate.den, rate.num } : p->time_base;
    const fl_encoder_request request = {
        .name = p->spec->name,
        .spec = spec,
        .target = branch->target,
        .time_base = branch->time_base,
        .frame_rate = rate,
        .is_live = p->is_live,
        .colour_extras = colour_extras,
        .filtered = *filtered,
        .backend = p->choice.backend,
        .pipelines = *p->pipelines_running,
    };
    FL_TRY(fl_encoder_open(&branch->encoder, &request, err));
    branch->info = fl_encoder_describe(branch->encoder);
    const int queued = p->is_live ? LIVE_QUEUED_FRAMES : QUEUED_FRAMES;
    FL_TRY(fl_queue_init(&branch->frames, queued, err));
    FL_TRY(fl_pool_create(&branch->pool, &p->account, FL_MEMORY_PINNED, err));
    int frames = p->slot_count + (branch->fps > 0);
    if (branch->target->muxer && !fl_target_takes_one_frame(branch->target) && !p->is_still)
        frames += queued + branch->info->frames_kept +
                  (branch->info->packets_hold_frames ? FL_QUEUED_RAW_PACKETS + 1 : 0);
    return fl_pool_fill(branch->pool, fl_frame_bytes(&branch->info->format), frames, err);
}

fl_status fl_branch_start(fl_branch *branch, fl_error *err)
{
    return branch->target->muxer
               ? fl_thread_start(&branch->thread, "fl-encode", run_encoder_thread, branch, err)
               : FL_OK;
}

void fl_branch_free(fl_branch *branch)
{
    fl_encoder_close(branch->encoder);
    fl_pool_destroy(branch->pool);
    fl_queue_destroy(&branch->frames);
}
