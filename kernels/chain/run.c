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

static fl_plane locate(const fl_plan *plan, int index, const fl_picture *input, const fl_picture *outputs)
{
    if (index == FL_NO_VALUE)
        return (fl_plane){ 0 };
    const fl_value *value = &plan->values[index];
    if (value->home == FL_HOME_INPUT)
        return input->planes[value->plane];
    if (value->home == FL_HOME_OUTPUT)
        return outputs[value->index].planes[value->plane];
    fl_plane plane = value->shape;
    plane.data = plan->homes[value->index].block.data;
    return plane;
}

void fl_plan_run(fl_plan *plan, fl_stream *stream, const fl_picture *input, const fl_picture *outputs,
                 void *results)
{
    uint8_t *next_result = results;
    for (const fl_node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        if (!node->runs)
            continue;
        fl_work work = {
            .in.format = node->step.in,
            .out.format = node->step.out,
            .params = node->step.params,
            .planned = node->step.planned,
            .scratch = plan->scratch.data,
            .state = node->state.data,
            .frame = plan->frames_run,
        };
        if (node->filter->collect) {
            work.result = next_result;
            next_result += fl_result_stride(node->filter);
        }
        for (int p = 0; p < FL_MAX_PLANES; p++) {
            work.in.planes[p] = locate(plan, node->in[p], input, outputs);
            work.out.planes[p] = locate(plan, node->out[p], input, outputs);
        }
        if (node->step.backend == FL_BACKEND_CUDA)
            node->filter->cuda(stream, &work);
        else
            fl_stream_call(stream, run_cpu_task, &(cpu_task){ node->filter->cpu, work }, sizeof(cpu_task));
    }
    plan->frames_run++;
}
