#include "common/recolour.h"

#include "common/colour.h"

static fl_colour_matrix matrix_between(const fl_format *in, const fl_format *out, double in_gain,
                                       double out_gain)
{
    fl_colour_matrix matrix = { 0 };
    for (int row = 0; row < fl_colour_count(out); row++) {
        const fl_affine affine = fl_colour_affine(in, out, row);
        for (int c = 0; c < fl_colour_count(in); c++)
            matrix.weights[row].at[c] = (float)(affine.weights[c] * in_gain * out_gain);
        matrix.bias.at[row] = (float)(affine.bias * out_gain);
    }
    return matrix;
}

fl_recolouring fl_recolour_plan(fl_step *step, const fl_format *in)
{
    const fl_format rgb = { .model = FL_RGB, .depth = 8, .full_range = true }, *out = &step->out;
    for (int p = 0; p < fl_colour_count(out); p++)
        step->reads[p] = (1U << fl_colour_count(in)) - 1;
    if (in->has_alpha)
        step->keeps[fl_colour_count(out)] = fl_colour_count(in);
    return (fl_recolouring){
        .decode = matrix_between(in, &rgb, 1.0 / 16, 1.0 / fl_white(&rgb)),
        .encode = matrix_between(&rgb, out, fl_white(&rgb), 1),
        .shift_x = fl_shift_x(in, 1),
        .shift_y = fl_shift_y(in, 1),
        .cosited_x = fl_cosited_x(in),
        .cosited_y = fl_cosited_y(in),
        .white = fl_white(out),
    };
}

bool fl_recolour_pass_for(fl_recolour_pass *pass, const fl_work *work, const fl_recolouring *how, bool chroma)
{
    bool has_work = false;
    *pass = (fl_recolour_pass){ .how = *how };
    for (int p = 0; p < 3; p++) {
        const bool is_subsampled = p > 0 && (how->shift_x || how->shift_y);
        pass->in[p] = work->in.planes[p < fl_colour_count(&work->in.format) ? p : 0];
        if (p < fl_colour_count(&work->out.format) && is_subsampled == chroma)
            pass->out[p] = work->out.planes[p];
        has_work |= pass->out[p].data != NULL;
    }
    return has_work;
}
