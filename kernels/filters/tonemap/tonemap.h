/* A signal becomes light, light takes BT.709's primaries, its largest channel decides by how much all three
 * are dimmed, and the result becomes a signal again. Each curve is a table in the state. Valid as C17 and as
 * CUDA. */
#pragma once

#include "common/recolour.h"

FL_BEGIN_C

/* A signal is tabulated in equal steps. Light is tabulated by a float's leading bits, which gives each octave
 * the same number of steps and takes no logarithm. */
enum {
    FL_SIGNAL_STEPS = 1024,
    FL_STEP_BITS = 17,
    FL_OCTAVES = 48,
    FL_LIGHT_STEPS = FL_OCTAVES << (23 - FL_STEP_BITS)
};
#define FL_LEAST_LIGHT 0x1p-40F

typedef struct __attribute__((aligned(8))) {
    float value, rise;
} fl_curve_step;

/* Light is 1 at SDR's white; only HLG's is 1 at the peak, until `display_gain` is applied. */
typedef struct {
    fl_curve_step light[FL_SIGNAL_STEPS + 1];
    fl_curve_step display_gain[FL_LIGHT_STEPS]; /* By luminance. */
    fl_curve_step dimming[FL_LIGHT_STEPS];      /* By the largest channel. */
    fl_curve_step signal[FL_LIGHT_STEPS];
} fl_tone_curves;

/* Each row gives one of BT.709's primaries. */
typedef struct {
    fl_triple rows[3], luminance;
} fl_gamut;

typedef struct {
    fl_recolouring how;
    fl_gamut gamut;
    bool is_hlg;
} fl_tonemap_planned;

typedef union {
    float value;
    int32_t bits;
} fl_float_bits;

FL_PIXEL_FN float fl_curve_at(const fl_curve_step *curve, int index, float beyond)
{
    return curve[index].value + curve[index].rise * beyond;
}

FL_PIXEL_FN float fl_by_signal(const fl_curve_step *curve, float signal)
{
    const float place = signal * (float)FL_SIGNAL_STEPS;
    return fl_curve_at(curve, (int)place, place - (float)(int)place);
}

/* Negative light counts as none. */
FL_PIXEL_FN float fl_by_light(const fl_curve_step *curve, float light)
{
    const fl_float_bits least = { FL_LEAST_LIGHT }, given = { light };
    const int place =
        fl_clamp(given.bits, least.bits, least.bits + (FL_LIGHT_STEPS << FL_STEP_BITS) - 1) - least.bits;
    return fl_curve_at(curve, place >> FL_STEP_BITS,
                       (float)(place & ((1 << FL_STEP_BITS) - 1)) * (1.0F / (1 << FL_STEP_BITS)));
}

FL_PIXEL_FN fl_triple fl_tonemap_pixel(const fl_tone_curves *curves, const fl_gamut *gamut, bool is_hlg,
                                       fl_triple rgb)
{
    const fl_triple light = { { fl_by_signal(curves->light, rgb.at[0]),
                                fl_by_signal(curves->light, rgb.at[1]),
                                fl_by_signal(curves->light, rgb.at[2]) } };
    const float shown = is_hlg ? fl_by_light(curves->display_gain, fl_dot(gamut->luminance, light)) : 1;
    const float red = fl_dot(gamut->rows[0], light), green = fl_dot(gamut->rows[1], light),
                blue = fl_dot(gamut->rows[2], light);
    const float larger = red > green ? red : green, largest = larger > blue ? larger : blue;
    const float gain = shown * fl_by_light(curves->dimming, shown * largest);
    const fl_triple signal = { { fl_by_light(curves->signal, gain * red),
                                 fl_by_light(curves->signal, gain * green),
                                 fl_by_light(curves->signal, gain * blue) } };
    return signal;
}

void fl_tonemap_cpu(const fl_work *work);
void fl_tonemap_cuda(fl_stream *stream, const fl_work *work);

FL_END_C
