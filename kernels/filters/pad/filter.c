#include "filters/pad/pad.h"

#include "common/shift.h"

static const fl_option options[] = {
    { FL_OPTION_LENGTH(fl_pad_params, width), .alias = "w", .min = 0, .max = FL_MAX_SIDE,
      .help = "The new width; 0 is the input's, and a share is of the input" },
    { FL_OPTION_LENGTH(fl_pad_params, height), .alias = "h", .min = 0, .max = FL_MAX_SIDE,
      .help = "The new height, in the same way" },
    { FL_OPTION_X(fl_pad_params, x), .min = -1, .max = FL_MAX_SIDE, .initial_text = "center",
      .help = "Where the picture's left edge goes; a share is of the new width, and -1 centres" },
    { FL_OPTION_Y(fl_pad_params, y), .min = -1, .max = FL_MAX_SIDE, .initial_text = "center",
      .help = "Its top edge, in the same way" },
    { FL_OPTION_COLOUR(fl_pad_params, color), .initial_text = "black",
      .help = "The border's colour; its alpha counts only if the picture has alpha" },
    { 0 },
};

static fl_status check(const void *params, fl_error *err)
{
    const fl_pad_params *wanted = params;
    if (wanted->width.value == 0 && wanted->height.value == 0)
        return fl_fail(err, FL_ERR_USAGE,
                       "pad needs a width or a height, as in pad=1920:1080 or pad=height=120%%");
    return FL_OK;
}

static int offset_for(fl_position position, int size, int whole, int chroma_shift)
{
    return fl_shift_offset(position.offset.value < 0 ? (fl_position){ FL_AT_CENTRE } : position, size, whole,
                           chroma_shift);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const fl_pad_params *wanted = step->params;
    const fl_format *in = &step->in;
    fl_format *out = &step->out;
    out->width = wanted->width.value != 0 ? fl_length_pixels(wanted->width, in->width) : in->width;
    out->height = wanted->height.value != 0 ? fl_length_pixels(wanted->height, in->height) : in->height;
    FL_TRY(fl_step_check_size(step, "pad", err));
    if (in->width > out->width || in->height > out->height)
        return fl_fail(
            err, FL_ERR_USAGE,
            "a picture of %dx%d does not fit into pad's frame of %dx%d; make that larger, or scale first",
            in->width, in->height, out->width, out->height);
    const int x = offset_for(wanted->x, in->width, out->width, in->chroma_shift_x),
              y = offset_for(wanted->y, in->height, out->height, in->chroma_shift_y);
    if (x + in->width > out->width || y + in->height > out->height)
        return fl_fail(
            err, FL_ERR_USAGE,
            "a picture of %dx%d at %d,%d does not fit into pad's frame of %dx%d; make that larger, or keep x "
            "to %d and y to %d",
            in->width, in->height, x, y, out->width, out->height, out->width - in->width,
            out->height - in->height);
    fl_shift_plan(step, (fl_shift){ x, y, fl_colour_levels(wanted->color, in) });
    return FL_OK;
}

const fl_filter fl_filter_pad = {
    .name = "pad",
    .help = "Put the picture into a larger frame",
    .details =
        "Exact: samples are copied. A picture that does not fit is an error. Unlike FFmpeg's, it centres by "
        "default. Where chroma is subsampled, `center` rounds down to an even offset; an odd one is kept for "
        "luma and rounded down for chroma, which moves the colour by one pixel. `w`, `h` and `1920x1080` "
        "work too.",
    .options = options,
    .params_size = sizeof(fl_pad_params),
    .planned_size = sizeof(fl_shift),
    .plan = plan,
    .cpu = fl_shift_cpu,
    .cuda = FL_IF_CUDA(fl_shift_cuda),
    .check = check,
};
