#include "filters/color/color.h"

#include <math.h>

typedef struct {
    double brightness, contrast, saturation, gamma;
} params;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, brightness), .min = -1, .max = 1, .initial = 0,
      .help = "Added to the luma, where black is 0 and white 1" },
    { FL_OPTION_REAL(params, contrast), .min = -1000, .max = 1000, .initial = 1,
      .help = "Multiplies the luma's distance from mid-gray; below 0, dark and light change places" },
    { FL_OPTION_REAL(params, saturation), .min = 0, .max = 3, .initial = 1,
      .help = "Multiplies the chroma; 0 leaves gray" },
    { FL_OPTION_REAL(params, gamma), .min = 0.1, .max = 10, .initial = 1,
      .help = "Above 1 lightens the shadows, and below 1 darkens them" },
    { 0 },
};

static fl_color_line luma_line(const params *wanted, const fl_format *format)
{
    const int black = fl_black_level(format, 0), peak = fl_white_level(format, 0);
    const double middle = (black + peak) / 2.0;
    return (fl_color_line){ (float)middle, (float)wanted->contrast,
                            (float)(middle + wanted->brightness * (peak - black)), black, peak };
}

static fl_color_line chroma_line(const params *wanted, const fl_format *format)
{
    const int unit = 1 << (format->depth - 8);
    const float neutral = (float)(128 * unit);
    return (fl_color_line){ neutral, (float)wanted->saturation, neutral, format->full_range ? 0 : 16 * unit,
                            format->full_range ? fl_white(format) : 240 * unit };
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    const fl_format *in = &step->in;
    *(fl_color_curves *)step->planned =
        (fl_color_curves){ { luma_line(wanted, in), chroma_line(wanted, in) }, wanted->gamma != 1 };

    const bool changes_luma = wanted->brightness != 0 || wanted->contrast != 1 || wanted->gamma != 1,
               changes_chroma = wanted->saturation != 1, is_rgb = in->model == FL_RGB;
    fl_step_keep_planes(step);
    for (int p = 0; p < fl_colour_count(in); p++) {
        if (is_rgb ? !changes_luma && !changes_chroma : !(p ? changes_chroma : changes_luma))
            continue;
        step->keeps[p] = FL_COMPUTED;
        step->reads[p] = is_rgb ? 0x7 : 1U << p;
        step->state_bytes = FL_CURVES * fl_color_table_bytes(fl_sample_bytes(in));
        step->cpu_ns_per_pixel += is_rgb ? 0.4 : p ? 0.05 : wanted->gamma != 1 ? 0.35 : 0.18;
    }
    return FL_OK;
}

static int level_with_gamma(const params *wanted, fl_color_line line, int level)
{
    const double span = line.highest - line.lowest;
    const double share = (level - (double)line.pivot) / span * wanted->contrast + 0.5 + wanted->brightness;
    return line.lowest +
           (share <= 0 ? 0 : (int)lround(span * (share >= 1 ? 1 : pow(share, 1 / wanted->gamma))));
}

static void fill_state(const fl_step *step, void *state)
{
    const fl_color_curves *curves = step->planned;
    const int bytes = fl_sample_bytes(&step->in), levels = 1 << 8 * bytes;
    for (int curve = 0; curve < FL_CURVES; curve++) {
        const fl_color_line line = curves->lines[curve];
        const bool bends = curve == FL_LUMA_CURVE && curves->has_gamma;
        for (int level = 0; level < levels; level++)
            fl_store(state, curve * levels + level, bytes,
                     bends ? level_with_gamma(step->params, line, level) : fl_color_on_line(line, level));
    }
}

const fl_filter fl_filter_color = {
    .name = "color",
    .help = "Change brightness, contrast, saturation and gamma, on the scales of FFmpeg's eq",
    .details =
        "With black as 0 and white as 1, luma becomes (contrast * (luma - 0.5) + 0.5 + brightness) ^ (1 / "
        "gamma), and chroma is multiplied by `saturation`, within one level of float64. Unlike `eq`, it "
        "takes black and white from the picture's range: in limited range gamma leaves black at 16, and a "
        "plane that changes is clipped to that range. RGB is split into the luma that `gray` gives and the "
        "rest, so a photo changes as a video of it would. Planes that the options leave alone cost nothing. "
        "Bare values start with brightness, and in `eq` with contrast.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_color_curves),
    .plan = plan,
    .cpu = fl_color_cpu,
    .cuda = FL_IF_CUDA(fl_color_cuda),
    .fill_state = fill_state,
};
