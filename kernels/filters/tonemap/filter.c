#include "filters/tonemap/tonemap.h"

#include "filters/tonemap/curves.h"

enum { AUTO, PQ, HLG };

/* More of H.273's code points. */
enum { TAG_BT709 = 1, TRANSFER_PQ = 16, TRANSFER_HLG = 18, PRIMARIES_P3_D65 = 12 };

typedef struct {
    double peak, white;
    int transfer;
} params;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, peak), .min = 100, .max = 10000, .initial = 1000,
      .help = "The input's brightest light, in nits; anything brighter is clipped" },
    { FL_OPTION_REAL(params, white), .min = 80, .max = 1000, .initial = 203,
      .help = "The nits that the output's white stands for; fewer give a brighter picture" },
    { FL_OPTION_CHOICE(params, transfer, "auto", "pq", "hlg"),
      .help = "The input's curve, if its tag is missing or wrong" },
    { 0 },
};

static fl_gamut gamut_of(int primaries)
{
    static const fl_gamut bt709 = { { { { 1, 0, 0 } }, { { 0, 1, 0 } }, { { 0, 0, 1 } } },
                                    { { 0.2126F, 0.7152F, 0.0722F } } };
    static const fl_gamut p3 = {
        { { { 1.2249402F, -0.2249402F, 0 } },
          { { -0.0420570F, 1.0420570F, 0 } },
          { { -0.0196376F, -0.0786360F, 1.0982736F } } },
        { { 0.2290F, 0.6917F, 0.0793F } },
    };
    static const fl_gamut bt2020 = {
        { { { 1.6604910F, -0.5876411F, -0.0728499F } },
          { { -0.1245505F, 1.1328999F, -0.0083494F } },
          { { -0.0181508F, -0.1005789F, 1.1187297F } } },
        { { 0.2627F, 0.6780F, 0.0593F } },
    };
    return primaries == TAG_BT709 ? bt709 : primaries == PRIMARIES_P3_D65 ? p3 : bt2020;
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const int named = ((const params *)step->params)->transfer;
    fl_format in = step->in;
    if (named != AUTO)
        in.transfer = named == PQ ? TRANSFER_PQ : TRANSFER_HLG;
    if (in.transfer != TRANSFER_PQ && in.transfer != TRANSFER_HLG) {
        fl_step_keep_planes(step);
        return FL_OK;
    }
    if (in.model == FL_YUV) {
        if (in.matrix > FL_MATRIX_BT2020)
            return fl_fail(
                err, FL_ERR_USAGE,
                "tonemap cannot read colour matrix %d of H.273, such as ICtCp or constant luminance; "
                "convert the input to bt2020nc first",
                in.matrix);
        if (in.matrix == FL_TAG_UNSPECIFIED)
            in.matrix = FL_MATRIX_BT2020;
        step->out.matrix = FL_MATRIX_BT709;
    }
    step->out.primaries = step->out.transfer = TAG_BT709;
    *(fl_tonemap_planned *)step->planned =
        (fl_tonemap_planned){ fl_recolour_plan(step, &in), gamut_of(in.primaries),
                              in.transfer == TRANSFER_HLG };
    step->state_bytes = sizeof(fl_tone_curves);
    step->cpu_ns_per_pixel = 10;
    return FL_OK;
}

static void fill_state(const fl_step *step, void *curves)
{
    const params *wanted = step->params;
    fl_tone_curves_fill(curves, (fl_tone_range){ wanted->peak, wanted->white,
                                                 ((const fl_tonemap_planned *)step->planned)->is_hlg });
}

const fl_filter fl_filter_tonemap = {
    .name = "tonemap",
    .help = "Turn HDR (PQ or HLG) into ordinary BT.709",
    .details =
        "Input that is not tagged as PQ or HLG passes untouched. HLG is first shown as on a display of "
        "`peak` nits. The primaries go from BT.2020 (or from P3-D65 or BT.709, if so tagged) to BT.709, and "
        "colours beyond those are clipped. BT.2390's curve then brings `peak` down to `white`; it acts on "
        "the largest of red, green and blue and scales all three alike, so hues stay. The result is for a "
        "display of gamma 2.4, within 0.5% of float64 in light before rounding. It is tagged as BT.709, "
        "loses the HDR metadata, and keeps its depth as far as the encoder does: an MP4 or MKV gets 8-bit "
        "H.264 by default. `peak` is not read from the file: for a film graded above 1000 nits, give the "
        "`max_content` that `ffprobe -show_frames` prints. Dolby Vision and HDR10+ data are not used.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_tonemap_planned),
    .plan = plan,
    .cpu = fl_tonemap_cpu,
    .cuda = FL_IF_CUDA(fl_tonemap_cuda),
    .fill_state = fill_state,
};
