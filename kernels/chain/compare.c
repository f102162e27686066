/* Shows the unfiltered picture beside the filtered one. */
#include "chain/graph.h"

#include <math.h>

/* The left half's width, at the result's height and in its pixels. */
static int width_beside(const fl_format *original, const fl_format *result)
{
    const double exact = fl_displayed_shape(original) / fl_displayed_shape(result) * result->width;
    if (original->height == result->height && fabs(exact - original->width) < 1)
        return original->width;
    const int multiple = 1 << original->chroma_shift_x;
    return fl_max((int)lround(fmin(exact, 2 * FL_MAX_SIDE) / multiple), 1) * multiple;
}

/* What holds both pictures with no loss. */
static fl_format format_for_both(const fl_format *original, const fl_format *result)
{
    fl_format both = result->model == FL_GRAY ? *original : *result;
    both.depth = fl_max(original->depth, result->depth);
    both.has_alpha = original->has_alpha || result->has_alpha;
    both.pixel_shape = result->pixel_shape;
    both.height = result->height;
    return both;
}

static fl_status add_sizing(fl_plan *plan, fl_cursor *original, const fl_format *result, fl_error *err)
{
    if (plan->request.compare == FL_COMPARE_SPLIT)
        return fl_graph_add_fit(plan, result, original, err);
    const fl_scale_params size = { { width_beside(&original->format, result) }, { result->height } };
    const fl_status status =
        fl_graph_add_filter(plan, &(fl_recipe){ &fl_filter_scale, { .scale = size } }, original, err);
    if (status == FL_ERR_USAGE)
        return fl_fail(err, status,
                       "the original would be too wide at the result's height of %d; use --compare split",
                       result->height);
    return status;
}

fl_status fl_graph_add_comparison(fl_plan *plan, fl_cursor original, fl_cursor *at, fl_error *err)
{
    fl_cursor result = *at;
    FL_TRY(add_sizing(plan, &original, &result.format, err));
    fl_format both = format_for_both(&original.format, &result.format);
    const int left = original.format.width, right = result.format.width;
    fl_join join = { left, left, left + right };
    if (plan->request.compare == FL_COMPARE_SPLIT)
        join = (fl_join){ right / 2 >> both.chroma_shift_x << both.chroma_shift_x, 0, right };
    else if (both.chroma_shift_x && left % 2) /* Or the right half's chroma would lie one pixel off. */
        both.chroma_shift_x = both.chroma_shift_y = 0;
    both.width = left;
    FL_TRY(fl_graph_add_conversion(plan, &both, &original, err));
    both.width = right;
    FL_TRY(fl_graph_add_conversion(plan, &both, &result, err));
    *at = original;
    return fl_graph_add_step(plan, &(fl_recipe){ &fl_step_join, { .join = join }, .second = &result }, at,
                             err);
}
