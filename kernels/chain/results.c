#include "chain/graph.h"

/* The trunk, and then each branch's filters. */
static const fl_chain *chain_at(const fl_plan_request *request, int index)
{
    return index == 0 ? request->trunk : request->branches[index - 1].filters;
}

size_t fl_results_bytes(const fl_plan_request *request)
{
    size_t bytes = 0;
    for (int c = 0; c <= request->branch_count; c++)
        for (int i = 0; i < chain_at(request, c)->count; i++)
            bytes += fl_result_stride(chain_at(request, c)->links[i].filter);
    return bytes;
}

void fl_plan_collect(const fl_plan *plan, const void *results, double position, fl_listener listener)
{
    const uint8_t *header = results;
    for (const fl_node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        if (!node->filter->collect)
            continue;
        if (*header)
            node->filter->collect(&node->step, header + FL_RESULT_HEADER, position, listener);
        header += fl_result_stride(node->filter);
    }
}

void fl_plan_forget(fl_plan *plan, fl_listener listener)
{
    for (fl_node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        if (node->filter->conclude)
            node->filter->conclude(&node->step, listener);
        node->frames_run = 0;
    }
}
