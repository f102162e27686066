/* A forecast builds the same graph as a plan does, so the two cannot disagree. */
#include "chain/graph.h"

static void add_costs(fl_forecast *forecast, const fl_plan *plan)
{
    for (const fl_node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        const fl_step *step = &node->step;
        forecast->cpu_seconds += step->cpu_ns_per_pixel * 1e-9 * step->in.width * step->in.height;
        forecast->bytes += step->scratch_bytes + step->state_bytes;
        for (int p = 0; p < FL_MAX_PLANES; p++)
            if (node->out[p] != FL_NO_VALUE)
                forecast->bytes += fl_plane_bytes(plan->values[node->out[p]].shape);
    }
    forecast->format = plan->after_trunk;
}

static fl_status forecast_on(fl_backend_kind backend, const fl_plan_request *request, fl_forecast *forecast,
                             fl_error *err)
{
    fl_plan plan = { .request = *request };
    const fl_status status = fl_graph_build(&plan, backend, err);
    if (status == FL_OK)
        add_costs(forecast, &plan);
    fl_graph_free(&plan);
    return status;
}

fl_status fl_trunk_forecast(const fl_chain *trunk, fl_compare compare, fl_forecast *forecast, fl_error *err)
{
    const fl_plan_request request = { .input = fl_format_planar(&forecast->format),
                                      .trunk = trunk,
                                      .compare = compare };
    fl_forecast on_gpu = *forecast;
    FL_TRY(forecast_on(FL_BACKEND_CUDA, &request, &on_gpu, err));
    FL_TRY(forecast_on(FL_BACKEND_CPU, &request, forecast, err));
    if (on_gpu.bytes > forecast->bytes)
        forecast->bytes = on_gpu.bytes;
    return FL_OK;
}

fl_status fl_chain_forecast(const fl_chain *chain, fl_forecast *forecast, fl_error *err)
{
    return fl_trunk_forecast(chain, FL_COMPARE_NONE, forecast, err);
}
