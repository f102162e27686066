#include "common/colour.h"

typedef struct {
    double at[3][3];
} matrix;

/* level = zero + span * value, where luma and RGB run from 0 to 1 and chroma from -0.5 to 0.5. */
typedef struct {
    double zero, span;
} levels;

static levels levels_of(const fl_format *format, int component)
{
    const double unit = 1 << (format->depth - 8);
    const bool full = format->full_range || component == fl_colour_count(format);
    if (fl_is_chroma(format, component))
        return (levels){ 128 * unit, full ? fl_white(format) : 224 * unit };
    return full ? (levels){ 0, fl_white(format) } : (levels){ 16 * unit, 219 * unit };
}

typedef struct {
    double red, green, blue;
} luma_shares;

static luma_shares shares_of(const fl_format *format)
{
    double red = 0.299, blue = 0.114;
    if (format->matrix == FL_MATRIX_BT709)
        red = 0.2126, blue = 0.0722;
    else if (format->matrix == FL_MATRIX_BT2020 || format->matrix == FL_MATRIX_BT2020_CONSTANT)
        red = 0.2627, blue = 0.0593;
    else if (format->matrix == FL_MATRIX_SMPTE240)
        red = 0.212, blue = 0.087;
    else if (format->matrix == FL_MATRIX_FCC)
        red = 0.30, blue = 0.11;
    return (luma_shares){ red, 1 - red - blue, blue };
}

static const matrix identity = { { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };

static matrix to_rgb(const fl_format *format)
{
    if (format->model == FL_RGB)
        return identity;
    if (format->model == FL_GRAY)
        return (matrix){ { { 1, 0, 0 }, { 1, 0, 0 }, { 1, 0, 0 } } };
    const luma_shares k = shares_of(format);
    const double cb_to_blue = 2 * (1 - k.blue), cr_to_red = 2 * (1 - k.red);
    return (matrix){ {
        { 1, 0, cr_to_red },
        { 1, -cb_to_blue * k.blue / k.green, -cr_to_red * k.red / k.green },
        { 1, cb_to_blue, 0 },
    } };
}

static matrix from_rgb(const fl_format *format)
{
    if (format->model == FL_RGB)
        return identity;
    const luma_shares k = shares_of(format);
    const double blue_to_cb = 0.5 / (1 - k.blue), red_to_cr = 0.5 / (1 - k.red);
    return (matrix){ {
        { k.red, k.green, k.blue },
        { -k.red * blue_to_cb, -k.green * blue_to_cb, 0.5 },
        { 0.5, -k.green * red_to_cr, -k.blue * red_to_cr },
    } };
}

fl_affine fl_colour_affine(const fl_format *in, const fl_format *out, int component)
{
    double shares[FL_MAX_PLANES] = { 0 };
    if (component < fl_colour_count(out)) {
        /* Gray from YUV is the luma as it stands, whatever the matrix. */
        const bool takes_luma = in->model == FL_YUV && out->model == FL_GRAY;
        const matrix decode = to_rgb(in), encode = from_rgb(takes_luma ? in : out);
        for (int c = 0; c < fl_colour_count(in); c++)
            for (int k = 0; k < 3; k++)
                shares[c] += encode.at[component][k] * decode.at[k][c];
    } else if (in->has_alpha) {
        shares[fl_colour_count(in)] = 1;
    } else {
        return (fl_affine){ .bias = fl_white(out) };
    }

    const levels to = levels_of(out, component);
    fl_affine affine = { .bias = to.zero };
    for (int c = 0; c < fl_component_count(in); c++) {
        const levels from = levels_of(in, c);
        affine.weights[c] = shares[c] * to.span / from.span;
        affine.bias -= affine.weights[c] * from.zero;
    }
    return affine;
}

fl_levels fl_colour_levels(fl_colour colour, const fl_format *format)
{
    const fl_format rgba = { .model = FL_RGB, .has_alpha = true, .depth = 8, .full_range = true };
    fl_levels nearest = { 0 };
    for (int c = 0; c < fl_component_count(format); c++) {
        const fl_affine mix = fl_colour_affine(&rgba, format, c);
        const double level = mix.bias + mix.weights[0] * colour.red + mix.weights[1] * colour.green +
                             mix.weights[2] * colour.blue + mix.weights[3] * colour.alpha;
        nearest.at[c] = fl_clamp((int)(level + 0.5), 0, fl_white(format));
    }
    return nearest;
}

int fl_black_level(const fl_format *format, int component)
{
    return fl_colour_levels((fl_colour){ 0, 0, 0, 255 }, format).at[component];
}

int fl_white_level(const fl_format *format, int component)
{
    return fl_colour_levels((fl_colour){ 255, 255, 255, 255 }, format).at[component];
}
