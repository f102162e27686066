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

void fl_results_collect(const fl_plan_request *request, const void *results,
                        void (*found)(void *context, const fl_finding *finding), void *context)
{
    const uint8_t *header = results;
    for (int c = 0; c <= request->branch_count; c++) {
        for (int i = 0; i < chain_at(request, c)->count; i++) {
            const fl_filter *filter = chain_at(request, c)->links[i].filter;
            fl_finding finding;
            if (filter->collect && *header && filter->collect(header + FL_RESULT_HEADER, &finding))
                found(context, &finding);
            if (filter->collect)
                header += fl_result_stride(filter);
        }
    }
}
