/* The filter thread queues each frame's upload, kernels and download, and never waits for them. The
 * completion thread sleeps until a frame's download is done, and then hands it on. */
#include "pipeline/state.h"

#include <stdlib.h>

#include "base/clock.h"

/* Timed events slow the streams a little, so after the first frames only some are marked. */
enum { MARK_PERIOD = 32 };

typedef struct {
    uint8_t *start;
    size_t bytes;
} span;

/* All planes lie in one pinned buffer, and one copy that includes the gaps is faster than one for each. */
static span span_of(const fl_picture *picture)
{
    const fl_plane last = picture->planes[fl_plane_count(&picture->format) - 1];
    uint8_t *start = picture->planes[0].data;
    return (span){ start, (size_t)(last.data - start) + fl_plane_bytes(last) };
}

static fl_status reserve_upload(fl_pipeline *p, fl_slot *slot, const fl_picture *picture, fl_error *err)
{
    const size_t bytes = span_of(picture).bytes;
    if (slot->uploaded.bytes >= bytes)
        return FL_OK;
    fl_block_release(&slot->uploaded);
    return fl_block_reserve(&slot->uploaded, &p->account, FL_MEMORY_DEVICE, bytes, err);
}

static void mark(fl_slot *slot, fl_stream *stream, fl_mark which)
{
    if (slot->is_marked)
        fl_stream_record(stream, slot->marks[which]);
}

/* NVDEC orders its own work on the upload stream, so the same event covers its frames too. */
static fl_status queue_upload(fl_pipeline *p, fl_slot *slot, fl_picture *reachable, fl_error *err)
{
    *reachable = slot->input->picture;
    mark(slot, p->upload, FL_MARK_UPLOAD_START);
    if (!p->is_direct && !slot->input->on_device) {
        FL_TRY(reserve_upload(p, slot, reachable, err));
        const span host = span_of(reachable);
        fl_stream_copy(p->upload, slot->uploaded.data, host.start, host.bytes);
        for (int i = 0; i < fl_plane_count(&reachable->format); i++)
            reachable->planes[i].data =
                (uint8_t *)slot->uploaded.data + (reachable->planes[i].data - host.start);
    }
    mark(slot, p->upload, FL_MARK_UPLOAD_END);
    fl_stream_record(p->upload, slot->upload_done);
    return fl_stream_check(p->upload, err);
}

/* A live frame's time is that of its arrival, since few cameras' clocks are set. */
static fl_frame_time time_of(const fl_pipeline *p, const fl_slot *slot)
{
    const double position = fl_seconds(slot->input->pts, p->time_base);
    const double wall =
        p->is_live ? fl_wall_now() - (fl_now() - slot->input->arrival) : p->wall_origin + position;
    return (fl_frame_time){ wall, position, slot->number };
}

static fl_status queue_filters(fl_pipeline *p, fl_slot *slot, const fl_picture *input, fl_error *err)
{
    fl_picture outputs[FL_MAX_BRANCHES];
    fl_plan_frame frame = { input,
                            outputs,
                            slot->results.data,
                            (int)(slot - p->slots),
                            .time = time_of(p, slot),
                            .scan = slot->input->scan };
    for (int b = 0; b < p->branch_count; b++) {
        const fl_format *format = &p->branches[b].info->format;
        if (!fl_branch_claim(&p->branches[b], slot->input)) {
            frame.skipped_branches |= 1U << b;
            outputs[b] = (fl_picture){ *format };
            continue;
        }
        FL_TRY(fl_frame_from_pool(&slot->downloads[b], p->branches[b].pool, format, err));
        fl_frame *download = slot->downloads[b];
        download->pts = slot->input->pts;
        download->duration = slot->input->duration;
        download->arrival = slot->input->arrival;
        download->is_card = slot->shows_card;
        outputs[b] = p->is_direct ? download->picture : fl_picture_in(format, slot->filtered[b].data);
    }
    fl_plan *plan = slot->shows_card ? p->card.plan : p->plan;
    if (p->job->view && !fl_view_branch_claim(p, slot, plan, &outputs[p->branch_count]))
        frame.skipped_branches |= 1U << p->branch_count;
    fl_stream_await(p->compute, slot->upload_done);
    mark(slot, p->compute, FL_MARK_FILTER_START);
    fl_plan_run(plan, p->compute, &frame);
    mark(slot, p->compute, FL_MARK_FILTER_END);
    fl_stream_record(p->compute, slot->filter_done);
    return fl_stream_check(p->compute, err);
}

static fl_status queue_download(fl_pipeline *p, fl_slot *slot, fl_error *err)
{
    fl_stream_await(p->download, slot->filter_done);
    mark(slot, p->download, FL_MARK_DOWNLOAD_START);
    for (int b = 0; !p->is_direct && b < p->branch_count; b++)
        if (slot->downloads[b])
            fl_stream_copy(p->download, slot->downloads[b]->buffer->block.data, slot->filtered[b].data,
                           slot->filtered[b].bytes);
    fl_view_branch_download(p, slot);
    mark(slot, p->download, FL_MARK_DOWNLOAD_END);
    fl_stream_record(p->download, slot->download_done);
    return fl_stream_check(p->download, err);
}

static fl_status queue_frame(fl_pipeline *p, fl_slot *slot, fl_error *err)
{
    if (slot->input->follows_break)
        fl_planning_break(p);
    if (!slot->input->is_card && slot->input->scan.part != FL_SECOND_FIELD)
        FL_TRY(fl_planning_update(p, &slot->input->picture.format, err));
    slot->shows_card = slot->input->is_card || !p->plan;
    slot->number = p->frames_filtered;
    p->frames_filtered += !slot->shows_card;
    if (slot->number == 0 && p->epoch)
        fl_stream_record(p->upload, p->epoch);
    slot->is_marked =
        !slot->shows_card && (p->epoch || slot->number < MARK_PERIOD || slot->number % MARK_PERIOD == 0);
    fl_picture input;
    if (slot->shows_card) {
        FL_TRY(fl_card_prepare(&p->card, &p->request, p->spec->name, p->compute, err));
        input = p->card.input;
    } else {
        FL_TRY(queue_upload(p, slot, &input, err));
    }
    FL_TRY(queue_filters(p, slot, &input, err));
    return queue_download(p, slot, err);
}

static void *run_filter_thread(void *argument)
{
    fl_pipeline *p = argument;
    fl_error err;
    for (int64_t n; fl_ring_acquire(&p->ring, FL_RING_FILTER, &n);
         fl_ring_release(&p->ring, FL_RING_FILTER)) {
        fl_slot *slot = &p->slots[n % p->slot_count];
        slot->input = p->inputs[n % (p->slot_count + 1)];
        fl_monitor_busy(p->monitor, FL_STAGE_FILTER, 0, 0);
        const bool is_queued = !p->failed && fl_pipeline_check(p, queue_frame(p, slot, &err), &err);
        fl_monitor_idle(p->monitor, FL_STAGE_FILTER, 0);
        if (is_queued)
            continue;
        /* The slot's events may not cover what was queued, and its memory is about to be given back. */
        fl_pipeline_check(p, fl_stream_finish(p->upload, &err), &err);
        fl_pipeline_check(p, fl_stream_finish(p->compute, &err), &err);
        fl_pipeline_check(p, fl_stream_finish(p->download, &err), &err);
    }
    return NULL;
}

static fl_status read_marks(fl_pipeline *p, const fl_slot *slot, fl_error *err)
{
    for (fl_stage stage = FL_STAGE_UPLOAD; stage <= FL_STAGE_DOWNLOAD; stage++) {
        fl_event *const *pair = &slot->marks[2 * (size_t)(stage - FL_STAGE_UPLOAD)];
        double seconds;
        FL_TRY(fl_event_elapsed(pair[0], pair[1], &seconds, err));
        /* The first frame pays for loading the kernels, so it counts only if it is the only one. */
        const fl_timer before = slot->number == 1 ? (fl_timer){ 0 } : p->timers[stage];
        p->timers[stage] = (fl_timer){ before.seconds + seconds, before.count + 1 };
        if (slot->number > 0)
            fl_monitor_time_stage(p->monitor, stage, 0, seconds);
    }
    if (p->job->on_marks) {
        double marks[FL_MARK_COUNT];
        for (fl_mark m = 0; m < FL_MARK_COUNT; m++)
            FL_TRY(fl_event_elapsed(p->epoch, slot->marks[m], &marks[m], err));
        p->job->on_marks(p->job->context, marks);
    }
    return FL_OK;
}

static void complete(fl_pipeline *p, fl_slot *slot)
{
    fl_error err;
    fl_monitor_busy(p->monitor, FL_STAGE_FILTER, 1, 0);
    const bool sound = fl_pipeline_check(p, fl_event_wait(slot->download_done, &err), &err) &&
                       fl_pipeline_check(p, slot->is_marked ? read_marks(p, slot, &err) : FL_OK, &err);
    if (sound && !slot->shows_card) {
        p->latest =
            (fl_moment){ p->spec->input.url, slot->number, fl_seconds(slot->input->pts, p->time_base) };
        fl_plan_collect(p->plan, slot->results.data, p->latest.seconds, fl_pipeline_listener(p));
        fl_monitor_time_readiness(p->monitor, fl_now() - slot->input->arrival);
    }
    fl_monitor_idle(p->monitor, FL_STAGE_FILTER, 1);
    p->frames_completed += sound && slot->input->scan.part != FL_FIRST_FIELD;
    fl_frame_free(slot->input);
    slot->input = NULL;
    fl_view_branch_complete(p, slot, sound);
    for (int b = 0; b < p->branch_count; b++) {
        if (!slot->downloads[b])
            continue;
        if (sound && p->job->on_frame)
            p->job->on_frame(p->job->context, b, slot->downloads[b]);
        if (sound)
            fl_branch_give(&p->branches[b], slot->downloads[b]);
        else
            fl_frame_free(slot->downloads[b]);
        slot->downloads[b] = NULL;
    }
    if (p->job->progress)
        p->job->progress->done = p->frames_completed;
}

static void *run_completion_thread(void *argument)
{
    fl_pipeline *p = argument;
    for (int64_t n; fl_ring_acquire(&p->ring, FL_RING_COMPLETE, &n);
         fl_ring_release(&p->ring, FL_RING_COMPLETE))
        complete(p, &p->slots[n % p->slot_count]);
    return NULL;
}

static fl_status set_up_slot(fl_pipeline *p, fl_slot *slot, fl_error *err)
{
    fl_backend *backend = p->choice.backend;
    FL_TRY(fl_event_create(backend, FL_EVENT_JOINING, &slot->upload_done, err));
    FL_TRY(fl_event_create(backend, FL_EVENT_JOINING, &slot->filter_done, err));
    FL_TRY(fl_event_create(backend, FL_EVENT_WAITED_FOR, &slot->download_done, err));
    for (fl_mark m = 0; m < FL_MARK_COUNT; m++)
        FL_TRY(fl_event_create(backend, FL_EVENT_TIMED, &slot->marks[m], err));
    for (int b = 0; !p->is_direct && b < p->branch_count; b++)
        FL_TRY(fl_block_reserve(&slot->filtered[b], &p->account, FL_MEMORY_DEVICE,
                                fl_picture_bytes(&p->branches[b].info->format), err));
    return FL_OK;
}

fl_status fl_stages_start(fl_pipeline *p, const fl_frame *first, fl_error *err)
{
    p->slots = calloc(p->slot_count, sizeof *p->slots);
    if (!p->slots)
        return fl_fail_memory(err);
    for (fl_slot *slot = p->slots; slot < p->slots + p->slot_count; slot++) {
        FL_TRY(set_up_slot(p, slot, err));
        if (!p->is_direct && !first->on_device)
            FL_TRY(reserve_upload(p, slot, &first->picture, err));
    }
    if (p->job->on_marks)
        FL_TRY(fl_event_create(p->choice.backend, FL_EVENT_TIMED, &p->epoch, err));
    FL_TRY(fl_planning_start(p, &first->picture.format, err));
    if (p->job->view)
        fl_view_set_open(p->job->view, true);
    FL_TRY(fl_thread_start(&p->filter_thread, "fl-filter", run_filter_thread, p, err));
    return fl_thread_start(&p->completion_thread, "fl-complete", run_completion_thread, p, err);
}

void fl_stages_finish(fl_pipeline *p)
{
    fl_ring_close(&p->ring);
    fl_thread_join(&p->filter_thread);
    fl_thread_join(&p->completion_thread);
    if (p->job->view)
        fl_view_set_open(p->job->view, false);
    if (p->plan)
        fl_plan_forget(p->plan, fl_pipeline_listener(p));
}

void fl_stages_free(fl_pipeline *p)
{
    for (int s = 0; p->slots && s < p->slot_count; s++) {
        fl_slot *slot = &p->slots[s];
        fl_block_release(&slot->uploaded);
        fl_block_release(&slot->results);
        for (int b = 0; b < p->branch_count; b++)
            fl_block_release(&slot->filtered[b]);
        fl_event_destroy(slot->upload_done);
        fl_event_destroy(slot->filter_done);
        fl_event_destroy(slot->download_done);
        for (fl_mark m = 0; m < FL_MARK_COUNT; m++)
            fl_event_destroy(slot->marks[m]);
    }
    free(p->slots);
    fl_event_destroy(p->epoch);
}
