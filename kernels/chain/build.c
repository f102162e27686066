/* Which steps a request takes, and in what order: the user's filters, and those that the planner adds. */
#include "chain/graph.h"

#include <stdlib.h>

#include "chain/repack.h"
#include "common/turn.h"

/* The most steps that the planner adds to the trunk or to a branch. */
enum { ADDED_STEPS = 10 };

static fl_status add_chain(fl_plan *plan, const fl_chain *chain, int first, fl_cursor *at, fl_error *err)
{
    for (const fl_link *link = chain->links + first; link < chain->links + chain->count; link++)
        FL_TRY(fl_graph_add_filter(plan, &(fl_recipe){ link->filter, .link = link }, at, err));
    return FL_OK;
}

/* The trunk runs even when a branch is skipped, and must then have somewhere else to write. */
static bool may_live_in_output(const fl_plan *plan, int value, const fl_cursor *at)
{
    const bool is_skippable = plan->request.skippable_branches & 1U << at->branch;
    return plan->values[value].home == FL_HOME_NONE && (!is_skippable || value >= at->first_own_value);
}

/* A plane that needs no packing is computed straight into the output, where it can be. */
static fl_status add_output(fl_plan *plan, const fl_cursor *at, fl_error *err)
{
    const int branch = at->branch;
    const fl_format *output = &plan->request.branches[branch].output;
    FL_TRY(fl_graph_start_node(plan, &(fl_recipe){ &fl_step_pack, { .format = *output } }, at, err));
    fl_node *node = &plan->nodes[plan->node_count - 1];
    for (int p = 0; p < fl_plane_count(output); p++) {
        const int kept = node->step.keeps[p];
        const bool in_place = kept != FL_COMPUTED && may_live_in_output(plan, node->in[kept], at);
        if (!in_place)
            node->out[p] = fl_graph_add_value(plan, output, p);
        fl_value *value = &plan->values[in_place ? node->in[kept] : node->out[p]];
        value->home = FL_HOME_OUTPUT;
        value->index = branch;
        value->plane = p;
    }
    return FL_OK;
}

static fl_status add_branch(fl_plan *plan, int branch, fl_cursor at, fl_error *err)
{
    const fl_branch_request *request = &plan->request.branches[branch];
    at.branch = branch;
    at.first_own_value = plan->value_count;
    FL_TRY(add_chain(plan, request->filters, 0, &at, err));
    if (at.format.has_alpha && !request->output.has_alpha)
        FL_TRY(fl_graph_add_step(plan, &(fl_recipe){ &fl_step_flatten }, &at, err));
    const int extra_x = request->output.width - at.format.width,
              extra_y = request->output.height - at.format.height;
    if (extra_x < 0 || extra_x > 1 || extra_y < 0 || extra_y > 1)
        FL_TRY(fl_graph_add_fit(plan, &request->output, &at, err));
    FL_TRY(fl_graph_add_conversion(plan, &request->output, &at, err));
    return add_output(plan, &at, err);
}

static fl_status add_input(fl_plan *plan, fl_cursor *at, fl_error *err)
{
    const fl_plan_request *request = &plan->request;
    const int orientation = request->input.orientation;
    *at = (fl_cursor){ .format = request->input, .branch = FL_TRUNK };
    at->format.orientation = 0;
    for (int p = 0; p < fl_plane_count(&at->format); p++) {
        at->values[p] = fl_graph_add_value(plan, &at->format, p);
        plan->values[at->values[p]].home = FL_HOME_INPUT;
    }
    const bool may_stay_packed = orientation <= 1 && request->compare == FL_COMPARE_NONE;
    const fl_filter *first =
        may_stay_packed && request->trunk->count ? request->trunk->links[0].filter : NULL;
    if (first && first->reads_packed && first->reads_packed(&at->format))
        return FL_OK;
    return fl_graph_add_step(plan, &(fl_recipe){ &fl_step_unpack }, at, err);
}

static fl_status add_upright(fl_plan *plan, fl_cursor *at, fl_error *err)
{
    const int orientation = plan->request.input.orientation;
    return orientation > 1
               ? fl_graph_add_step(plan, &(fl_recipe){ &fl_step_upright, { orientation } }, at, err)
               : FL_OK;
}

/* Fields are the rows as they are stored, so a deinterlacer that comes first goes before the turn. */
static fl_status add_trunk(fl_plan *plan, fl_cursor *at, fl_error *err)
{
    const fl_chain *trunk = plan->request.trunk;
    const bool compares = plan->request.compare != FL_COMPARE_NONE;
    const bool begins_with_fields = fl_chain_deinterlacer(trunk) == trunk->links;
    fl_cursor original = *at;
    if (begins_with_fields)
        FL_TRY(
            fl_graph_add_filter(plan, &(fl_recipe){ trunk->links->filter, .link = trunk->links }, at, err));
    FL_TRY(add_upright(plan, at, err));
    if (!begins_with_fields)
        original = *at;
    else if (compares)
        FL_TRY(add_upright(plan, &original, err));
    FL_TRY(add_chain(plan, trunk, begins_with_fields, at, err));
    return compares ? fl_graph_add_comparison(plan, original, at, err) : FL_OK;
}

fl_status fl_graph_build(fl_plan *plan, fl_backend_kind backend, fl_error *err)
{
    const fl_plan_request *request = &plan->request;
    size_t most_nodes = request->trunk->count + ADDED_STEPS;
    for (int b = 0; b < request->branch_count; b++)
        most_nodes += request->branches[b].filters->count + ADDED_STEPS;
    most_nodes *= FL_NODES_PER_STEP;
    plan->backend = backend;
    plan->nodes = calloc(most_nodes, sizeof *plan->nodes);
    plan->values = calloc(most_nodes * FL_MAX_PLANES, sizeof *plan->values);
    plan->homes = calloc(most_nodes * FL_MAX_PLANES, sizeof *plan->homes);
    if (!plan->nodes || !plan->values || !plan->homes)
        return fl_fail_memory(err);

    fl_cursor at;
    FL_TRY(add_input(plan, &at, err));
    FL_TRY(add_trunk(plan, &at, err));
    plan->after_trunk = at.format;
    for (int b = 0; b < request->branch_count; b++)
        FL_TRY(add_branch(plan, b, at, err));
    return FL_OK;
}

void fl_graph_free(fl_plan *plan)
{
    for (int n = 0; n < plan->node_count; n++)
        free(plan->nodes[n].step.planned);
    free(plan->nodes);
    free(plan->values);
    free(plan->homes);
}
