#include "chain/graph.h"

#include <stdlib.h>

fl_status fl_step_plan(fl_step *step, const fl_filter *filter, fl_settings settings, const fl_format *in,
                       fl_backend_kind backend, fl_error *err)
{
    *step = (fl_step){
        .params = settings.params, .loaded = settings.loaded, .in = *in, .backend = backend, .out = *in
    };
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        step->keeps[p] = FL_COMPUTED;
        step->reads[p] = (1U << fl_plane_count(in)) - 1;
    }
    step->planned = calloc(1, filter->planned_size + 1);
    if (!step->planned)
        return fl_fail_memory(err);
    return filter->plan(step, err);
}

void fl_step_free(fl_step *step)
{
    free(step->planned);
}

fl_status fl_chain_forecast(const fl_chain *chain, fl_forecast *forecast, fl_error *err)
{
    forecast->format = fl_format_planar(&forecast->format);
    for (const fl_link *link = chain->links; link < chain->links + chain->count; link++) {
        fl_step steps[2];
        for (fl_backend_kind kind = FL_BACKEND_CPU; kind <= FL_BACKEND_CUDA; kind++) {
            const fl_status status = fl_step_plan(&steps[kind], link->filter, fl_link_settings(link),
                                                  &forecast->format, kind, err);
            fl_step_free(&steps[kind]);
            FL_TRY(status);
        }
        fl_step *step = &steps[FL_BACKEND_CPU];
        fl_step_need_scratch(step, steps[FL_BACKEND_CUDA].scratch_bytes);
        forecast->cpu_seconds += step->cpu_ns_per_pixel * 1e-9 * step->in.width * step->in.height;
        forecast->bytes += step->scratch_bytes + step->state_bytes + fl_picture_bytes(&step->out);
        forecast->format = step->out;
    }
    return FL_OK;
}
