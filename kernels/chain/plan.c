#include "chain/graph.h"

#include <stdlib.h>
#include <string.h>

/* Walks back from the outputs: "gaussian,gray" on a video blurs no chroma. */
static void drop_unread_planes(fl_plan *plan)
{
    for (int n = plan->node_count - 1; n >= 0; n--) {
        fl_node *node = &plan->nodes[n];
        node->runs = node->filter->collect != NULL;
        unsigned reads = node->runs ? (1U << fl_plane_count(&node->step.in)) - 1 : 0;
        for (int p = 0; p < FL_MAX_PLANES; p++) {
            if (node->out[p] == FL_NO_VALUE)
                continue;
            const fl_value *value = &plan->values[node->out[p]];
            if (value->home == FL_HOME_OUTPUT || value->last_reader >= 0) {
                reads |= node->step.reads[p];
                node->runs = true;
            } else {
                node->out[p] = FL_NO_VALUE;
            }
        }
        for (int p = 0; p < FL_COUNT(node->in); p++) {
            if (reads & 1U << p)
                plan->values[node->in[p]].last_reader = fl_max(plan->values[node->in[p]].last_reader, n);
            else
                node->in[p] = FL_NO_VALUE;
        }
    }
}

/* Reuses a home of the same size once its last reader is done, so a long chain needs two pictures, not many.
 */
static void house_value(fl_plan *plan, fl_value *value, int node)
{
    const size_t bytes = fl_plane_bytes(value->shape);
    int h = 0;
    while (h < plan->home_count && (plan->homes[h].busy_until >= node || plan->homes[h].bytes != bytes))
        h++;
    plan->home_count = fl_max(plan->home_count, h + 1);
    plan->homes[h].bytes = bytes;
    plan->homes[h].busy_until = value->last_reader;
    value->home = FL_HOME_PLAN;
    value->index = h;
}

static fl_status reserve_memory(fl_plan *plan, fl_error *err)
{
    fl_account *account = plan->request.account;
    size_t scratch_bytes = 0;
    for (int n = 0; n < plan->node_count; n++) {
        const fl_node *node = &plan->nodes[n];
        if (node->runs && node->step.scratch_bytes > scratch_bytes)
            scratch_bytes = node->step.scratch_bytes;
        for (int p = 0; p < FL_MAX_PLANES; p++)
            if (node->out[p] != FL_NO_VALUE && plan->values[node->out[p]].home == FL_HOME_NONE)
                house_value(plan, &plan->values[node->out[p]], n);
    }
    for (fl_home *home = plan->homes; home < plan->homes + plan->home_count; home++)
        FL_TRY(fl_block_reserve(&home->block, account, FL_MEMORY_DEVICE, home->bytes, err));
    return fl_block_reserve(&plan->scratch, account, FL_MEMORY_DEVICE, scratch_bytes, err);
}

static fl_status start_state(fl_plan *plan, fl_node *node, fl_stream *stream, fl_error *err)
{
    const size_t bytes = node->step.state_bytes;
    FL_TRY(fl_block_reserve(&node->state, plan->request.account, FL_MEMORY_DEVICE, bytes, err));
    if (bytes == 0 || !node->filter->fill_state)
        return FL_OK;
    fl_block staged;
    FL_TRY(fl_block_reserve(&staged, plan->request.account, FL_MEMORY_PINNED, bytes, err));
    node->filter->fill_state(&node->step, memset(staged.data, 0, bytes));
    fl_stream_copy(stream, node->state.data, staged.data, bytes);
    const fl_status status = fl_stream_finish(stream, err);
    fl_block_release(&staged);
    return status;
}

static fl_status start_step(fl_plan *plan, fl_node *node, fl_stream *stream, fl_error *err)
{
    if (!node->runs)
        return FL_OK;
    FL_TRY(start_state(plan, node, stream, err));
    FL_TRY(fl_block_reserve(&node->staging, plan->request.account, FL_MEMORY_PINNED,
                            plan->request.slot_count * fl_staging_stride(&node->step), err));
    node->is_open = node->filter->open != NULL;
    return node->is_open ? node->filter->open(&node->step, err) : FL_OK;
}

fl_status fl_plan_create(fl_plan **out, const fl_plan_request *request, fl_stream *stream, fl_error *err)
{
    fl_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return fl_fail_memory(err);
    *plan = (fl_plan){ .request = *request };
    plan->request.slot_count = fl_max(request->slot_count, 1);
    fl_status status = fl_graph_build(plan, fl_backend_describe(request->account->backend)->kind, err);
    if (status == FL_OK) {
        drop_unread_planes(plan);
        status = reserve_memory(plan, err);
    }
    for (int n = 0; status == FL_OK && n < plan->node_count; n++)
        status = start_step(plan, &plan->nodes[n], stream, err);
    if (status == FL_OK)
        *out = plan;
    else
        fl_plan_destroy(plan);
    return status;
}

const fl_plan_request *fl_plan_describe(const fl_plan *plan)
{
    return &plan->request;
}

void fl_plan_destroy(fl_plan *plan)
{
    if (!plan)
        return;
    for (int n = 0; n < plan->node_count; n++) {
        fl_node *node = &plan->nodes[n];
        if (node->is_open)
            node->filter->close(&node->step);
        fl_block_release(&node->state);
        fl_block_release(&node->staging);
    }
    for (int h = 0; h < plan->home_count; h++)
        fl_block_release(&plan->homes[h].block);
    fl_block_release(&plan->scratch);
    fl_graph_free(plan);
    free(plan);
}
