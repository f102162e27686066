#include "chain/graph.h"

#include <assert.h>

typedef struct {
    void (*run)(const fl_work *work);
    fl_work work;
} cpu_task;

static_assert(sizeof(cpu_task) <= FL_MAX_TASK_BYTES, "a step's work must fit a CPU stream's task");

static void run_cpu_task(const void *argument)
{
    const cpu_task *task = argument;
    task->run(&task->work);
}

static fl_plane locate(const fl_plan *plan, int index, const fl_plan_frame *frame)
{
    if (index == FL_NO_VALUE)
        return (fl_plane){ 0 };
    const fl_value *value = &plan->values[index];
    if (value->home == FL_HOME_INPUT)
        return frame->input->planes[value->plane];
    if (value->home == FL_HOME_OUTPUT)
        return frame->outputs[value->index].planes[value->plane];
    fl_plane plane = value->shape;
    plane.data = plan->homes[value->index].block.data;
    return plane;
}

static bool same_time(fl_frame_time a, fl_frame_time b)
{
    return a.wall == b.wall && a.position == b.position && a.number == b.number;
}

/* The copy is queued like a kernel, so frames still in flight keep the state that was theirs. */
static void prepare(const fl_node *node, fl_stream *stream, const fl_plan_frame *frame)
{
    if (node->frames_run > 0 && same_time(node->latest, frame->time))
        return;
    uint8_t *staging = (uint8_t *)node->staging.data + frame->slot * fl_staging_stride(&node->step);
    const size_t bytes = node->filter->prepare(&node->step, frame->time, staging);
    if (bytes)
        fl_stream_copy(stream, node->state.data, staging, bytes);
}

static void run_node(const fl_plan *plan, fl_node *node, fl_stream *stream, const fl_plan_frame *frame,
                     void *result)
{
    fl_work work = {
        .in.format = node->step.in,
        .out.format = node->step.out,
        .params = node->step.params,
        .planned = node->step.planned,
        .scratch = plan->scratch.data,
        .state = node->state.data,
        .result = result,
        .frame = node->frames_run,
        .position = frame->time.position,
        .scan = node->is_deinterlaced ? (fl_scan){ 0 } : frame->scan,
    };
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        work.in.planes[p] = locate(plan, node->in[p], frame);
        work.second[p] = locate(plan, node->in[FL_SECOND + p], frame);
        work.out.planes[p] = locate(plan, node->out[p], frame);
    }
    if (node->filter->prepare)
        prepare(node, stream, frame);
    if (node->step.backend == FL_BACKEND_CUDA)
        node->filter->cuda(stream, &work);
    else
        fl_stream_call(stream, run_cpu_task, &(cpu_task){ node->filter->cpu, work }, sizeof(cpu_task));
    node->frames_run++;
    node->latest = frame->time;
}

void fl_plan_run(fl_plan *plan, fl_stream *stream, const fl_plan_frame *frame)
{
    assert(frame->slot >= 0 && frame->slot < plan->request.slot_count);
    assert(!(frame->skipped_branches & ~plan->request.skippable_branches));
    uint8_t *next_result = frame->results;
    for (fl_node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        const bool is_skipped = node->branch != FL_TRUNK && frame->skipped_branches & 1U << node->branch;
        void *result = NULL;
        if (node->filter->collect) {
            *next_result = !is_skipped;
            result = next_result + FL_RESULT_HEADER;
            next_result += fl_result_stride(node->filter);
        }
        if (node->runs && !is_skipped)
            run_node(plan, node, stream, frame, result);
    }
}
