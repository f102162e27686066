#include "chain/convert.h"

#include <math.h>

#include "common/colour.h"

static fl_resampling resampling(int in_shift, int out_shift, bool in_cosited, bool out_cosited)
{
    if (in_shift == out_shift)
        return FL_SAME;
    if (in_shift < out_shift)
        return out_cosited ? FL_HALVE_COSITED : FL_HALVE_CENTRED;
    return in_cosited ? FL_DOUBLE_COSITED : FL_DOUBLE_CENTRED;
}

static fl_mix plan_mix(const fl_format *in, const fl_format *out, int plane)
{
    const fl_affine affine = fl_colour_affine(in, out, plane);
    fl_mix mix = { .bias = (float)affine.bias };
    for (int c = 0; c < FL_MAX_PLANES; c++) {
        if (fabs(affine.weights[c]) < 1e-9)
            continue;
        mix.terms[mix.count++] = (fl_term){
            .component = c,
            .weight = (float)(affine.weights[c] / 16),
            .across =
                resampling(fl_shift_x(in, c), fl_shift_x(out, plane), fl_cosited_x(in), fl_cosited_x(out)),
            .down =
                resampling(fl_shift_y(in, c), fl_shift_y(out, plane), fl_cosited_y(in), fl_cosited_y(out)),
        };
    }
    return mix;
}

static bool changes_nothing(const fl_mix *mix, const fl_format *in, const fl_format *out, int plane)
{
    const fl_term *term = &mix->terms[0];
    return mix->count == 1 && fabsf(mix->bias) < 1e-6F && term->weight == 1.0F / 16 &&
           term->across == FL_SAME && term->down == FL_SAME && in->depth == out->depth &&
           fl_component_width(in, term->component) == fl_component_width(out, plane) &&
           fl_component_height(in, term->component) == fl_component_height(out, plane);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    fl_conversion *conversion = step->planned;
    step->out = fl_format_planar(step->params);
    for (int p = 0; p < fl_plane_count(&step->out); p++) {
        const fl_mix mix = conversion->planes[p] = plan_mix(&step->in, &step->out, p);
        step->reads[p] = 0;
        for (int i = 0; i < mix.count; i++)
            step->reads[p] |= 1U << mix.terms[i].component;
        if (changes_nothing(&mix, &step->in, &step->out, p))
            step->keeps[p] = mix.terms[0].component;
        else if (step->backend == FL_BACKEND_CPU)
            fl_step_need_scratch(step, fl_convert_cpu_scratch(&step->out));
    }
    return FL_OK;
}

const fl_filter fl_step_convert = {
    .name = "convert",
    .planned_size = sizeof(fl_conversion),
    .plan = plan,
    .cpu = fl_convert_cpu,
    .cuda = FL_IF_CUDA(fl_convert_cuda),
};
