/* The steps that the planner puts around others: to weigh colour by alpha, and to reach a size or a format.
 */
#include "chain/graph.h"

#include <stdlib.h>

#include "chain/convert.h"

/* Were alpha clipped where it rings, and its colour not, a flat colour would gain a bright fringe. */
static const double GAIN_WITH_OVERSHOOT = 0.75;

static bool is_subsampled(const fl_format *format)
{
    return format->chroma_shift_x || format->chroma_shift_y;
}

/* Subsampled chroma is mixed in its own way, so its weights must go the same way: through the step again, in
 * chroma's place. Only that one plane of the second run is ever read. */
static fl_status add_weighted(fl_plan *plan, const fl_recipe *recipe, fl_mixing mixing, fl_cursor *at,
                              fl_error *err)
{
    const fl_own_params params = { .premultiplying = { mixing == FL_OVERSHOOTS ? GAIN_WITH_OVERSHOOT : 1,
                                                       at->format.depth } };
    FL_TRY(fl_graph_add_step(plan, &(fl_recipe){ &fl_step_premultiply, params }, at, err));
    fl_cursor weights = *at;
    FL_TRY(fl_graph_add_step(plan, recipe, at, err));
    if (is_subsampled(&at->format)) {
        FL_TRY(fl_graph_add_step(plan, &(fl_recipe){ &fl_step_chroma_weights }, &weights, err));
        FL_TRY(fl_graph_add_step(plan, recipe, &weights, err));
    } else {
        weights = *at;
    }
    weights.values[fl_colour_count(&at->format)] = at->values[fl_colour_count(&at->format)];
    return fl_graph_add_step(plan, &(fl_recipe){ &fl_step_unpremultiply, params, .second = &weights }, at,
                             err);
}

fl_status fl_graph_add_filter(fl_plan *plan, const fl_recipe *recipe, fl_cursor *at, fl_error *err)
{
    FL_TRY(fl_graph_start_node(plan, recipe, at, err));
    const fl_step *step = &plan->nodes[plan->node_count - 1].step;
    if (!at->format.has_alpha || step->mixing == FL_MIXES_NOTHING) {
        fl_graph_finish_node(plan, at);
        return FL_OK;
    }
    /* It is planned anew, for the premultiplied picture. */
    free(step->planned);
    plan->node_count--;
    return add_weighted(plan, recipe, step->mixing, at, err);
}

fl_status fl_graph_add_fit(fl_plan *plan, const fl_format *frame, fl_cursor *at, fl_error *err)
{
    const fl_fit fit = fl_fit_for(&at->format, frame);
    FL_TRY(fl_graph_add_filter(plan, &(fl_recipe){ &fl_filter_scale, { .scale = fit.scale } }, at, err));
    return fl_graph_add_step(plan, &(fl_recipe){ &fl_filter_pad, { .pad = fit.pad } }, at, err);
}

fl_status fl_graph_add_conversion(fl_plan *plan, const fl_format *to, fl_cursor *at, fl_error *err)
{
    const fl_format *from = &at->format;
    fl_recipe convert = { &fl_step_convert, { .format = *to } };
    if (!from->has_alpha ||
        (to->chroma_shift_x <= from->chroma_shift_x && to->chroma_shift_y <= from->chroma_shift_y))
        return fl_graph_add_step(plan, &convert, at, err);

    /* All else is converted first, since only subsampling treats premultiplied samples rightly. */
    fl_format *wanted = &convert.own_params.format;
    wanted->chroma_shift_x = fl_min(from->chroma_shift_x, to->chroma_shift_x);
    wanted->chroma_shift_y = fl_min(from->chroma_shift_y, to->chroma_shift_y);
    FL_TRY(fl_graph_add_step(plan, &convert, at, err));
    *wanted = *to;
    wanted->depth = FL_PREMULTIPLIED_DEPTH;
    return add_weighted(plan, &convert, FL_AVERAGES, at, err);
}
