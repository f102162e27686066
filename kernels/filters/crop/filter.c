#include "common/shift.h"

typedef struct {
    fl_length width, height;
    fl_position x, y;
} params;

static const fl_option options[] = {
    { FL_OPTION_LENGTH(params, width), .alias = "w", .min = 1, .max = FL_MAX_SIDE,
      .initial_text = "the input's", .help = "The window's width" },
    { FL_OPTION_LENGTH(params, height), .alias = "h", .min = 1, .max = FL_MAX_SIDE,
      .initial_text = "the input's", .help = "Its height" },
    { FL_OPTION_X(params, x), .min = 0, .max = FL_MAX_SIDE, .initial_text = "center",
      .help = "Where its left edge is in the input" },
    { FL_OPTION_Y(params, y), .min = 0, .max = FL_MAX_SIDE, .initial_text = "center",
      .help = "Its top edge" },
    { 0 },
};

static fl_status check(const void *given, fl_error *err)
{
    const params *wanted = given;
    if (wanted->width.value == 0 && wanted->height.value == 0)
        return fl_fail(err, FL_ERR_USAGE,
                       "crop needs a width or a height, as in crop=640:360 or crop=50%%:50%%:0:0");
    return FL_OK;
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const params *wanted = step->params;
    const fl_format *in = &step->in;
    fl_format *out = &step->out;
    out->width = wanted->width.value != 0 ? fl_length_pixels(wanted->width, in->width) : in->width;
    out->height = wanted->height.value != 0 ? fl_length_pixels(wanted->height, in->height) : in->height;
    if (out->width > in->width || out->height > in->height)
        return fl_fail(err, FL_ERR_USAGE,
                       "crop's window of %dx%d does not fit into a picture of %dx%d; make it smaller",
                       out->width, out->height, in->width, in->height);
    const int x = fl_shift_offset(wanted->x, out->width, in->width, in->chroma_shift_x),
              y = fl_shift_offset(wanted->y, out->height, in->height, in->chroma_shift_y);
    if (x + out->width > in->width || y + out->height > in->height)
        return fl_fail(err, FL_ERR_USAGE,
                       "crop's window of %dx%d at %d,%d does not fit into a picture of %dx%d; make it "
                       "smaller, or keep x to %d and y to %d",
                       out->width, out->height, x, y, in->width, in->height, in->width - out->width,
                       in->height - out->height);
    fl_shift_plan(step, (fl_shift){ -x, -y });
    return FL_OK;
}

const fl_filter fl_filter_crop = {
    .name = "crop",
    .help = "Keep a window of the picture",
    .details =
        "Exact: samples are copied. A window that does not fit is an error. Where chroma is subsampled, "
        "`center` rounds down to an even offset; an odd one is kept for luma and rounded down for chroma, as "
        "by FFmpeg's `exact=1`, which moves the colour by one pixel. `w`, `h` and `640x360` work too.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_shift),
    .plan = plan,
    .cpu = fl_shift_cpu,
    .cuda = FL_IF_CUDA(fl_shift_cuda),
    .check = check,
};
