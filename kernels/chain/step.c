/* Adds one step to a graph. */
#include "chain/graph.h"

#include <stdlib.h>

int fl_graph_add_value(fl_plan *plan, const fl_format *format, int plane)
{
    plan->values[plan->value_count] =
        (fl_value){ .plane = plane, .last_reader = -1, .shape = fl_plane_shape(format, plane) };
    return plan->value_count++;
}

fl_status fl_graph_start_node(fl_plan *plan, const fl_recipe *recipe, const fl_cursor *at, fl_error *err)
{
    const fl_link *link = recipe->link;
    const fl_cursor *second = recipe->second;
    const int planes = fl_plane_count(&at->format);
    fl_node *node = &plan->nodes[plan->node_count++];
    *node = (fl_node){ recipe->filter, recipe->own_params, .branch = at->branch,
                       .is_deinterlaced = at->is_deinterlaced };
    fl_step *step = &node->step;
    *step = (fl_step){ .params = link ? link->params : &node->own_params,
                       .loaded = link ? link->loaded : NULL,
                       .in = at->format,
                       .backend = plan->backend,
                       .planned = calloc(1, recipe->filter->planned_size + 1),
                       .out = at->format };
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        node->in[p] = p < planes ? at->values[p] : FL_NO_VALUE;
        node->in[FL_SECOND + p] =
            second && p < fl_plane_count(&second->format) ? second->values[p] : FL_NO_VALUE;
        node->out[p] = FL_NO_VALUE;
        step->keeps[p] = FL_COMPUTED;
        step->reads[p] = (1U << planes) - 1;
    }
    return step->planned ? recipe->filter->plan(step, err) : fl_fail_memory(err);
}

void fl_graph_finish_node(fl_plan *plan, fl_cursor *at)
{
    fl_node *node = &plan->nodes[plan->node_count - 1];
    at->format = node->step.out;
    at->is_deinterlaced |= node->filter->splits != NULL;
    for (int p = 0; p < fl_plane_count(&at->format); p++) {
        if (node->step.keeps[p] == FL_COMPUTED)
            at->values[p] = node->out[p] = fl_graph_add_value(plan, &at->format, p);
        else
            at->values[p] = node->in[node->step.keeps[p]];
    }
}

fl_status fl_graph_add_step(fl_plan *plan, const fl_recipe *recipe, fl_cursor *at, fl_error *err)
{
    FL_TRY(fl_graph_start_node(plan, recipe, at, err));
    fl_graph_finish_node(plan, at);
    return FL_OK;
}
