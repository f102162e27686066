/* Sends each pixel through a function from RGB to RGB, in any format. Where chroma is subsampled there are
 * two passes: luma follows from chroma that is interpolated at its place, and chroma from the luma around its
 * own. So no plane is blurred or moved by a round trip. Valid as C17 and as CUDA. Threads: any. */
#pragma once

#include "common/filter.h"

FL_BEGIN_C

/* Red, green and blue from 0 to 1, or a format's three components. */
typedef struct {
    float at[3];
} fl_triple;

typedef struct {
    fl_triple weights[3], bias;
} fl_colour_matrix;

/* Decoding takes 16 times each level, which is what resampling in quarters gives. */
typedef struct {
    fl_colour_matrix decode, encode;
    int shift_x, shift_y;
    bool cosited_x, cosited_y;
    int white;
} fl_recolouring;

/* A gray input stands in all three places. An output without data is left out. */
typedef struct {
    fl_plane out[3], in[3];
    fl_recolouring how;
} fl_recolour_pass;

/* For a step whose `out` is final. `in` is its input, with the tags that it is to be read by. */
fl_recolouring fl_recolour_plan(fl_step *step, const fl_format *in);

/* The pass over the planes of full size, or the one over subsampled chroma. False if it has nothing to do. */
bool fl_recolour_pass_for(fl_recolour_pass *pass, const fl_work *work, const fl_recolouring *how,
                          bool chroma);

/* Also takes NaN to `low`. */
FL_PIXEL_FN float fl_confine(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

FL_PIXEL_FN float fl_dot(fl_triple a, fl_triple b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

FL_PIXEL_FN fl_triple fl_transform(const fl_colour_matrix *matrix, fl_triple from)
{
    const fl_triple to = { { fl_dot(matrix->weights[0], from) + matrix->bias.at[0],
                             fl_dot(matrix->weights[1], from) + matrix->bias.at[1],
                             fl_dot(matrix->weights[2], from) + matrix->bias.at[2] } };
    return to;
}

FL_PIXEL_FN fl_triple fl_into_gamut(fl_triple rgb)
{
    const fl_triple inside = { { fl_confine(rgb.at[0], 0, 1), fl_confine(rgb.at[1], 0, 1),
                                 fl_confine(rgb.at[2], 0, 1) } };
    return inside;
}

FL_PIXEL_FN fl_triple fl_recolour_decode(const fl_recolouring *how, int first, int second, int third)
{
    const fl_triple levels = { { (float)first, (float)second, (float)third } };
    return fl_into_gamut(fl_transform(&how->decode, levels));
}

FL_PIXEL_FN int fl_recolour_encode(const fl_recolouring *how, fl_triple rgb, int component)
{
    return fl_round_level(fl_dot(how->encode.weights[component], fl_into_gamut(rgb)) +
                              how->encode.bias.at[component],
                          how->white);
}

/* Along one side, the chroma at a luma sample is that of the chroma sample which covers it, with this many
 * quarters from the neighbour: the one before at an even place, and the one after at an odd one. */
FL_PIXEL_FN int fl_neighbours_quarters(int shift, bool cosited, int odd)
{
    return !shift ? 0 : cosited ? 2 * odd : 1;
}

/* Three samples in a line, and their weights in quarters. */
typedef struct {
    int at[3], quarters[3];
} fl_quarter_taps;

/* Of chroma, at a luma sample. The last has no weight. */
FL_PIXEL_FN fl_quarter_taps fl_chroma_taps(int position, int shift, bool cosited, int chroma_size)
{
    const int own = position >> shift, odd = position & 1,
              share = fl_neighbours_quarters(shift, cosited, odd);
    const fl_quarter_taps taps = {
        { own, share ? fl_clamp(own - 1 + 2 * odd, 0, chroma_size - 1) : own, own }, { 4 - share, share, 0 }
    };
    return taps;
}

/* Of luma, at a chroma sample. */
FL_PIXEL_FN fl_quarter_taps fl_luma_taps(int position, int shift, bool cosited, int luma_size)
{
    const int own = position << shift, before = shift && cosited;
    const fl_quarter_taps taps = { { fl_max(own - before, 0), own, fl_min(own + shift, luma_size - 1) },
                                   { before, 4 - 2 * shift, 2 * shift - before } };
    return taps;
}

enum { FL_RECOLOUR_BATCH = 256 };

/* A stretch of a row, which stays in the cache from stage to stage. */
typedef struct {
    float at[3][FL_RECOLOUR_BATCH];
    int count;
} fl_colour_batch;

FL_PIXEL_FN fl_triple fl_batch_get(const fl_colour_batch *batch, int index)
{
    const fl_triple rgb = { { batch->at[0][index], batch->at[1][index], batch->at[2][index] } };
    return rgb;
}

FL_PIXEL_FN void fl_batch_set(fl_colour_batch *batch, int index, fl_triple rgb)
{
    batch->at[0][index] = rgb.at[0];
    batch->at[1][index] = rgb.at[1];
    batch->at[2][index] = rgb.at[2];
}

/* `map` replaces a batch's colours, on several threads at once. The CUDA form is in recolour.cuh. */
void fl_recolour_cpu(const fl_work *work, const fl_recolouring *how,
                     void (*map)(const fl_work *work, fl_colour_batch *batch));

FL_END_C
