#include "chain/alpha.h"

#include "common/colour.h"

enum { DEEP_WHITE = (1 << FL_PREMULTIPLIED_DEPTH) - 1 };

typedef struct {
    fl_weighing planes[FL_MAX_PLANES];
} planned;

/* Computes a plane from its own samples and from the alpha above them. */
static void weigh_by_alpha(fl_step *step, int plane, fl_weighing how)
{
    how.weight_plane = fl_colour_count(&step->in);
    how.shift_x = fl_shift_x(&step->in, plane);
    how.shift_y = fl_shift_y(&step->in, plane);
    ((planned *)step->planned)->planes[plane] = how;
    step->keeps[plane] = FL_COMPUTED;
    step->reads[plane] = 1U << plane | 1U << how.weight_plane;
    step->cpu_ns_per_pixel += 0.4;
}

static fl_status plan_premultiply(fl_step *step, fl_error *err)
{
    (void)err;
    const int alpha = fl_colour_count(&step->in), white = fl_white(&step->in);
    const double growth = ((const fl_premultiplying *)step->params)->gain * DEEP_WHITE / white;
    step->out.depth = FL_PREMULTIPLIED_DEPTH;
    for (int p = 0; p < alpha; p++)
        weigh_by_alpha(step, p, (fl_weighing){ FL_MULTIPLY, (float)(growth / (4 * white)) });
    weigh_by_alpha(step, alpha, (fl_weighing){ FL_RESCALE, (float)growth });
    return FL_OK;
}

static fl_status plan_unpremultiply(fl_step *step, fl_error *err)
{
    (void)err;
    const fl_premultiplying *wanted = step->params;
    step->out.depth = wanted->depth;
    const int alpha = fl_colour_count(&step->in), white = fl_white(&step->out);
    for (int p = 0; p < alpha; p++) {
        const int weights = fl_shift_x(&step->in, p) || fl_shift_y(&step->in, p) ? 1 : alpha;
        ((planned *)step->planned)->planes[p] =
            (fl_weighing){ FL_DIVIDE, (float)(4 * white), fl_black_level(&step->out, p), weights };
        step->reads[p] = 1U << p | 1U << (FL_SECOND + weights);
        step->cpu_ns_per_pixel += 0.5;
    }
    weigh_by_alpha(step, alpha, (fl_weighing){ FL_RESCALE, (float)(white / (wanted->gain * DEEP_WHITE)) });
    return FL_OK;
}

static fl_status plan_chroma_weights(fl_step *step, fl_error *err)
{
    (void)err;
    fl_step_keep_planes(step);
    for (int p = 1; p <= 2; p++)
        weigh_by_alpha(step, p, (fl_weighing){ FL_TAKE_WEIGHT, 0.25F });
    return FL_OK;
}

static fl_status plan_flatten(fl_step *step, fl_error *err)
{
    (void)err;
    step->out.has_alpha = false;
    for (int p = 0; p < fl_colour_count(&step->in); p++)
        weigh_by_alpha(
            step, p,
            (fl_weighing){ FL_MULTIPLY, 0.25F / (float)fl_white(&step->in), fl_black_level(&step->in, p) });
    return FL_OK;
}

fl_weighing_job fl_weighing_job_for(const fl_work *work)
{
    fl_weighing_job job = { .in_bytes = fl_sample_bytes(&work->in.format),
                            .out_bytes = fl_sample_bytes(&work->out.format),
                            .white = fl_white(&work->out.format) };
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_weighing how = ((const planned *)work->planned)->planes[p];
        const fl_plane *weights = how.kind == FL_DIVIDE ? work->second : work->in.planes;
        job.planes[p] =
            (fl_weighed_plane){ work->out.planes[p], work->in.planes[p], weights[how.weight_plane], how };
    }
    return job;
}

#define WEIGHING_STEP(step_name, planner)                                                                    \
    {                                                                                                        \
        .name = (step_name), .planned_size = sizeof(planned), .plan = (planner), .cpu = fl_weigh_cpu,        \
        .cuda = FL_IF_CUDA(fl_weigh_cuda)                                                                    \
    }

const fl_filter fl_step_premultiply = WEIGHING_STEP("premultiply", plan_premultiply);
const fl_filter fl_step_unpremultiply = WEIGHING_STEP("unpremultiply", plan_unpremultiply);
const fl_filter fl_step_chroma_weights = WEIGHING_STEP("chroma weights", plan_chroma_weights);
const fl_filter fl_step_flatten = WEIGHING_STEP("flatten", plan_flatten);
