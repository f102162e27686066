/* From ITU-R BT.2100, BT.2390 and BT.1886. Random formats have no primaries, so they count as BT.2020. */
#include "kernels/definitions/colours.h"

#include <math.h>

static struct {
    bool is_hlg;
    double peak, white;
} chosen;

static void append_options(fl_error *chain, const fl_format *format)
{
    (void)format;
    fl_error_append(chain, "transfer=%s",
                    !random_between(0, 9)  ? "auto"
                    : random_between(0, 1) ? "pq"
                                           : "hlg");
    if (random_between(0, 2))
        fl_error_append(chain, ":peak=%.0f:white=%d", pow(10, 2 + random_between(0, 10) / 5.0),
                        random_between(80, 1000));
}

static double pq_nits(double signal)
{
    const double e = pow(signal, 1 / 78.84375);
    return 10000 * pow(fmax(e - 0.8359375, 0) / (18.8515625 - 18.6875 * e), 1 / 0.1593017578125);
}

static double pq_signal(double nits)
{
    const double y = pow(nits / 10000, 0.1593017578125);
    return pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

static double rolled_off(double nits)
{
    const double top = pq_signal(chosen.peak), e = pq_signal(nits) / top,
                 most = pq_signal(chosen.white) / top;
    const double knee = 1.5 * most - 0.5, t = (e - knee) / (1 - knee);
    if (most >= 1 || e >= 1 || e <= knee)
        return fmin(nits, chosen.white);
    return pq_nits(top * ((2 * t * t * t - 3 * t * t + 1) * knee + (t * t * t - 2 * t * t + t) * (1 - knee) +
                          (3 * t * t - 2 * t * t * t) * most));
}

static void map_tones(const double rgb[3], double least[3], double most[3])
{
    static const double to_xyz[3][3] = { { 0.63695805, 0.14461690, 0.16888098 },
                                         { 0.26270021, 0.67799807, 0.05930172 },
                                         { 0, 0.02807269, 1.06098506 } },
                        to_bt709[3][3] = { { 3.24096994, -1.53738318, -0.49861076 },
                                           { -0.96924364, 1.87596750, 0.04155506 },
                                           { 0.05563008, -0.20397696, 1.05697151 } };
    double xyz[3] = { 0 }, nits[3] = { 0 };
    for (int i = 0; i < 3; i++) {
        const double light = !chosen.is_hlg  ? pq_nits(rgb[i])
                             : rgb[i] <= 0.5 ? rgb[i] * rgb[i] / 3
                                             : (exp((rgb[i] - 0.55991073) / 0.17883277) + 0.28466892) / 12;
        for (int k = 0; k < 3; k++)
            xyz[k] += to_xyz[k][i] * light;
    }
    const double shown =
        chosen.is_hlg && xyz[1] > 0 ? chosen.peak * pow(xyz[1], 0.2 + 0.42 * log10(chosen.peak / 1000)) : 1;
    for (int i = 0; i < 9; i++)
        nits[i / 3] += shown * to_bt709[i / 3][i % 3] * xyz[i % 3];
    const double largest = fmax(fmax(nits[0], nits[1]), fmax(nits[2], 1e-12)),
                 top = rolled_off(largest) / chosen.white;
    for (int i = 0; i < 3; i++) {
        /* Tables are least exact at a kink, such as clipping, and next to black. */
        const double light = top * nits[i] / largest,
                     slack = 0.004 * fabs(light) + 1e-4 * top + 1e-5 * sqrt(top) + 5e-6;
        least[i] = pow(fmax(light - slack, 0), 1 / 2.4);
        most[i] = pow(fmax(light + slack, 0), 1 / 2.4);
    }
}

static void check(const filter_case *c)
{
    if (option_is(c, "transfer", "auto")) {
        assert_same_pictures(c->out, c->in, c->chain);
        return;
    }
    fl_format in = c->in->format, out = in;
    in.matrix = in.matrix == FL_TAG_UNSPECIFIED ? FL_MATRIX_BT2020 : in.matrix;
    out.primaries = out.transfer = 1;
    out.matrix = in.model == FL_YUV ? FL_MATRIX_BT709 : out.matrix;
    assert_true(fl_format_equal(&c->out->format, &out));
    chosen.is_hlg = option_is(c, "transfer", "hlg");
    chosen.peak = option_value(c, "peak");
    chosen.white = option_value(c, "white");
    assert_recoloured(c, &in, map_tones);
}

const definition tonemap_definition = { "tonemap", check, .append_options = append_options };
