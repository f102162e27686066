#include "chain/graph.h"

#include <stdlib.h>
#include <string.h>

#include "chain/convert.h"
#include "chain/repack.h"

/* The most steps that the planner adds to the trunk or to a branch. */
enum { ADDED_STEPS = 4 };

/* The picture at some point of the graph. */
typedef struct {
    fl_format format;
    int values[FL_MAX_PLANES];
    int branch;
    int first_own_value; /* Those before it are the trunk's, or another branch's. */
} cursor;

static int add_value(fl_plan *plan, const fl_format *format, int plane)
{
    plan->values[plan->value_count] =
        (fl_value){ .plane = plane, .last_reader = -1, .shape = fl_plane_shape(format, plane) };
    return plan->value_count++;
}

static fl_status start_node(fl_plan *plan, const fl_filter *filter, fl_settings settings, const cursor *at,
                            fl_error *err)
{
    fl_node *node = &plan->nodes[plan->node_count++];
    node->filter = filter;
    node->branch = at->branch;
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        node->in[p] = p < fl_plane_count(&at->format) ? at->values[p] : FL_NO_VALUE;
        node->out[p] = FL_NO_VALUE;
    }
    return fl_step_plan(&node->step, filter, settings, &at->format,
                        fl_backend_describe(plan->request.account->backend)->kind, err);
}

static fl_status add_step(fl_plan *plan, const fl_filter *filter, fl_settings settings, cursor *at,
                          fl_error *err)
{
    FL_TRY(start_node(plan, filter, settings, at, err));
    fl_node *node = &plan->nodes[plan->node_count - 1];
    at->format = node->step.out;
    for (int p = 0; p < fl_plane_count(&at->format); p++) {
        if (node->step.keeps[p] == FL_COMPUTED)
            at->values[p] = node->out[p] = add_value(plan, &at->format, p);
        else
            at->values[p] = node->in[node->step.keeps[p]];
    }
    return FL_OK;
}

static fl_status add_chain(fl_plan *plan, const fl_chain *chain, cursor *at, fl_error *err)
{
    for (int i = 0; i < chain->count; i++)
        FL_TRY(add_step(plan, chain->links[i].filter, fl_link_settings(&chain->links[i]), at, err));
    return FL_OK;
}

/* The trunk runs even when a branch is skipped, and must then have somewhere else to write. */
static bool may_live_in_output(const fl_plan *plan, int value, const cursor *at)
{
    const bool is_skippable = plan->request.skippable_branches & 1U << at->branch;
    return plan->values[value].home == FL_HOME_NONE && (!is_skippable || value >= at->first_own_value);
}

/* A plane that needs no packing is computed straight into the output, where it can be. */
static fl_status add_output(fl_plan *plan, const cursor *at, fl_error *err)
{
    const int branch = at->branch;
    const fl_format *output = &plan->request.branches[branch].output;
    FL_TRY(start_node(plan, &fl_step_pack, (fl_settings){ output }, at, err));
    fl_node *node = &plan->nodes[plan->node_count - 1];
    for (int p = 0; p < fl_plane_count(output); p++) {
        const int kept = node->step.keeps[p];
        const bool in_place = kept != FL_COMPUTED && may_live_in_output(plan, node->in[kept], at);
        if (!in_place)
            node->out[p] = add_value(plan, output, p);
        fl_value *value = &plan->values[in_place ? node->in[kept] : node->out[p]];
        value->home = FL_HOME_OUTPUT;
        value->index = branch;
        value->plane = p;
    }
    return FL_OK;
}

static fl_status add_branch(fl_plan *plan, int branch, cursor at, fl_error *err)
{
    const fl_branch_request *request = &plan->request.branches[branch];
    at.branch = branch;
    at.first_own_value = plan->value_count;
    FL_TRY(add_chain(plan, request->filters, &at, err));
    const int extra_x = request->output.width - at.format.width,
              extra_y = request->output.height - at.format.height;
    if (extra_x < 0 || extra_x > 1 || extra_y < 0 || extra_y > 1) {
        plan->fits[branch] = fl_fit_for(&at.format, &request->output);
        FL_TRY(add_step(plan, &fl_filter_scale, (fl_settings){ &plan->fits[branch].scale }, &at, err));
        FL_TRY(add_step(plan, &fl_filter_pad, (fl_settings){ &plan->fits[branch].pad }, &at, err));
    }
    FL_TRY(add_step(plan, &fl_step_convert, (fl_settings){ &request->output }, &at, err));
    return add_output(plan, &at, err);
}

static fl_status build_graph(fl_plan *plan, fl_error *err)
{
    const fl_plan_request *request = &plan->request;
    size_t most_nodes = request->trunk->count + ADDED_STEPS;
    for (int b = 0; b < request->branch_count; b++)
        most_nodes += request->branches[b].filters->count + ADDED_STEPS;
    plan->nodes = calloc(most_nodes, sizeof *plan->nodes);
    plan->values = calloc(most_nodes * FL_MAX_PLANES, sizeof *plan->values);
    plan->homes = calloc(most_nodes * FL_MAX_PLANES, sizeof *plan->homes);
    if (!plan->nodes || !plan->values || !plan->homes)
        return fl_fail_memory(err);

    cursor at = { .format = request->input, .branch = FL_TRUNK };
    for (int p = 0; p < fl_plane_count(&at.format); p++) {
        at.values[p] = add_value(plan, &at.format, p);
        plan->values[at.values[p]].home = FL_HOME_INPUT;
    }
    const fl_filter *first = request->trunk->count ? request->trunk->links[0].filter : NULL;
    if (!first || !first->reads_packed || !first->reads_packed(&at.format))
        FL_TRY(add_step(plan, &fl_step_unpack, (fl_settings){ 0 }, &at, err));
    FL_TRY(add_chain(plan, request->trunk, &at, err));
    for (int b = 0; b < request->branch_count; b++)
        FL_TRY(add_branch(plan, b, at, err));
    return FL_OK;
}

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
        for (int p = 0; p < FL_MAX_PLANES; p++) {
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
    fl_status status = build_graph(plan, err);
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

void fl_plan_destroy(fl_plan *plan)
{
    if (!plan)
        return;
    for (int n = 0; n < plan->node_count; n++) {
        fl_node *node = &plan->nodes[n];
        if (node->is_open)
            node->filter->close(&node->step);
        fl_step_free(&node->step);
        fl_block_release(&node->state);
        fl_block_release(&node->staging);
    }
    for (int h = 0; h < plan->home_count; h++)
        fl_block_release(&plan->homes[h].block);
    fl_block_release(&plan->scratch);
    free(plan->nodes);
    free(plan->values);
    free(plan->homes);
    free(plan);
}
