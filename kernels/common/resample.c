#include "common/resample.h"

#include <math.h>

/* Shrinking widens the kernel, or it would alias. */
static double stretch_of(const fl_axis *axis)
{
    return fmax(axis->ratio, 1);
}

static double support_of(const fl_axis *axis)
{
    static const double unstretched[] = { [FL_BICUBIC] = 2, [FL_LANCZOS] = 3, [FL_BILINEAR] = 1 };
    if (axis->method == FL_NEAREST)
        return 0.5;
    return axis->method == FL_AREA ? (stretch_of(axis) + 1) / 2
                                   : unstretched[axis->method] * stretch_of(axis);
}

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static double weight_at(const fl_axis *axis, double distance)
{
    const double sharpness = 0.6; /* libswscale's, for its bicubic. */
    const double t = fabs(distance) / stretch_of(axis);
    switch (axis->method) {
    case FL_BICUBIC:
        return t < 1   ? ((2 - sharpness) * t - (3 - sharpness)) * t * t + 1
               : t < 2 ? -sharpness * (t - 1) * (t - 2) * (t - 2)
                       : 0;
    case FL_LANCZOS:
        return t < 3 ? sinc(t) * sinc(t / 3) : 0;
    case FL_BILINEAR:
        return fmax(1 - t, 0);
    case FL_AREA:
        return fmin(fmax(support_of(axis) - fabs(distance), 0), 1);
    default:
        return 1;
    }
}

static int span_of(const fl_axis *axis)
{
    return (int)ceil(2 * support_of(axis) - 1e-9);
}

fl_axis fl_axis_plan(int method, int from, int to, double start, double ratio, size_t *table_bytes)
{
    fl_axis axis = {
        ratio == 1 && start == 0 ? FL_NEAREST : method, from, to, start, ratio, .offset = *table_bytes
    };
    axis.taps = fl_min(span_of(&axis), from);
    axis.stride = (int)fl_round_up(axis.taps, FL_TAP_GROUP);
    *table_bytes += fl_round_up(to * (axis.stride * sizeof(int16_t) + sizeof(int32_t)), 16);
    return axis;
}

static void fill_sample(const fl_axis *axis, void *tables, int index)
{
    const double centre = axis->start + index * axis->ratio;
    const int low = (int)floor(centre - support_of(axis) + 1e-9) + 1, end = low + span_of(axis);
    const int first = fl_axis_firsts(*axis, tables)[index] = fl_clamp(low, 0, axis->from - axis->taps);
    int16_t *weights = fl_axis_weights(*axis, tables, index);
    double total = 0, running = 0;
    for (int i = low; i < end; i++)
        total += weight_at(axis, i - centre);
    /* Rounding the running sum, not each weight, makes them add up to one. */
    for (int i = low, given = 0; i < end; i++) {
        running += weight_at(axis, i - centre);
        const int rounded = (int)lround(running / total * (1 << FL_WEIGHT_BITS));
        weights[fl_clamp(i, 0, axis->from - 1) - first] += (int16_t)(rounded - given);
        given = rounded;
    }
}

void fl_axis_fill(const fl_axis *axis, void *tables)
{
    for (int i = 0; i < axis->to; i++)
        fill_sample(axis, tables, i);
}
