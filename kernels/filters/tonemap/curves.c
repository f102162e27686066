#include "filters/tonemap/curves.h"

#include <math.h>

static const double PQ_NITS = 10000, M1 = 2610.0 / 16384, M2 = 2523.0 / 32, C1 = 3424.0 / 4096,
                    C2 = 2413.0 / 128, C3 = 2392.0 / 128;

static double nits_of_pq(double signal)
{
    const double root = pow(signal, 1 / M2);
    return PQ_NITS * pow(fmax(root - C1, 0) / (C2 - C3 * root), 1 / M1);
}

static double pq_of_nits(double nits)
{
    const double power = pow(nits / PQ_NITS, M1);
    return pow((C1 + C2 * power) / (1 + C3 * power), M2);
}

static double light_of(fl_tone_range range, double signal)
{
    const double a = 0.17883277, b = 1 - 4 * a, c = 0.5 - a * log(4 * a);
    if (!range.is_hlg)
        return nits_of_pq(signal) / range.white;
    return signal <= 0.5 ? signal * signal / 3 : (exp((signal - c) / a) + b) / 12;
}

static double display_gain_of(fl_tone_range range, double luminance)
{
    const double system_gamma = 1.2 + 0.42 * log10(range.peak / 1000);
    return range.peak / range.white * pow(luminance, system_gamma - 1);
}

/* Above a knee, a Hermite spline in PQ signal bends over to reach white at the peak. */
static double dimming_of(fl_tone_range range, double light)
{
    const double nits = light * range.white, top = pq_of_nits(range.peak), white = pq_of_nits(range.white);
    const double knee = 1.5 * white - 0.5 * top, signal = pq_of_nits(nits);
    if (nits >= range.peak || top <= white)
        return fmin(1 / light, 1);
    if (signal <= knee)
        return 1;
    const double left = (top - signal) / (top - knee);
    /* With this knee, the spline's terms collapse into one cube. */
    return nits_of_pq(white - (white - knee) * left * left * left) / nits;
}

static double signal_of(fl_tone_range range, double light)
{
    (void)range;
    return light > FL_LEAST_LIGHT ? pow(light, 1 / 2.4) : 0;
}

static double signal_at(int step)
{
    return (double)step / FL_SIGNAL_STEPS;
}

static double light_at(int step)
{
    const int per_octave = FL_LIGHT_STEPS / FL_OCTAVES;
    return ldexp(FL_LEAST_LIGHT * (1 + (double)(step % per_octave) / per_octave), step / per_octave);
}

static void tabulate(fl_curve_step *curve, int steps, double (*place_of)(int step),
                     double (*function)(fl_tone_range range, double from), fl_tone_range range)
{
    double value = function(range, place_of(0));
    for (int i = 0; i < steps; i++) {
        const double next = function(range, place_of(i + 1));
        curve[i] = (fl_curve_step){ (float)value, (float)(next - value) };
        value = next;
    }
}

void fl_tone_curves_fill(fl_tone_curves *curves, fl_tone_range range)
{
    tabulate(curves->light, FL_COUNT(curves->light), signal_at, light_of, range);
    tabulate(curves->display_gain, FL_LIGHT_STEPS, light_at, display_gain_of, range);
    tabulate(curves->dimming, FL_LIGHT_STEPS, light_at, dimming_of, range);
    tabulate(curves->signal, FL_LIGHT_STEPS, light_at, signal_of, range);
}
