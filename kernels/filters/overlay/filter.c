#include "filters/overlay/overlay.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/geometry.h"
#include "filters/overlay/sticker.h"

typedef struct {
    char *file;
    fl_position x, y;
    fl_length width;
    double opacity;
    fl_length margin;
} params;

static const fl_option options[] = {
    { FL_OPTION_TEXT(params, file), .initial_text = "must be given",
      .help = "The picture, such as a PNG with transparency" },
    { FL_OPTION_X(params, x), .min = -FL_MAX_SIDE, .max = FL_MAX_SIDE, .initial_text = "left",
      .help = "Where its left edge is" },
    { FL_OPTION_Y(params, y), .min = -FL_MAX_SIDE, .max = FL_MAX_SIDE, .initial_text = "top",
      .help = "Its top edge" },
    { FL_OPTION_LENGTH(params, width), .alias = "w", .min = 1, .max = FL_MAX_SIDE,
      .initial_text = "the picture's own",
      .help = "Scale it to this width, keeping its shape; a share is of the frame's width" },
    { FL_OPTION_REAL(params, opacity), .min = 0, .max = 1, .initial = 1, .help = "Multiplies its alpha" },
    { FL_OPTION_LENGTH(params, margin), .min = 0, .max = FL_MAX_SIDE,
      .help = "The gap that left, right, top and bottom keep; a share is of the frame's height" },
    { 0 },
};

static fl_status check(const void *given, fl_error *err)
{
    if (!((const params *)given)->file)
        return fl_fail(err, FL_ERR_USAGE, "overlay needs a picture, as in overlay=logo.png:right:top");
    return FL_OK;
}

static fl_status load(const void *given, const fl_surroundings *surroundings, void **loaded, fl_error *err)
{
    char *path;
    fl_picture picture;
    FL_TRY(check(given, err));
    FL_TRY(fl_surroundings_path(surroundings, ((const params *)given)->file, &path, err));
    const fl_status status = surroundings->load_picture(path, &picture, err);
    free(path);
    if (status != FL_OK) {
        fl_error_prefix(err, "overlay.file: ");
        return status;
    }
    *loaded = malloc(sizeof picture);
    if (!*loaded) {
        free(picture.planes[0].data);
        return fl_fail_memory(err);
    }
    *(fl_picture *)*loaded = picture;
    return FL_OK;
}

static void unload(void *loaded)
{
    free(((fl_picture *)loaded)->planes[0].data);
    free(loaded);
}

static bool loaded_equal(const void *left, const void *right)
{
    const fl_picture *a = left, *b = right;
    bool is_equal = fl_format_equal(&a->format, &b->format);
    for (int p = 0; p < FL_MAX_PLANES; p++)
        for (int y = 0; is_equal && y < a->format.height; y++)
            is_equal = memcmp(fl_row(a->planes[p], y), fl_row(b->planes[p], y), a->format.width) == 0;
    return is_equal;
}

static fl_rect place_for(const params *wanted, const fl_format *picture, const fl_format *frame)
{
    const double most_height = 1 << 28; /* Far past any frame, and safe to add to. */
    const int margin = wanted->margin.value != 0 ? fl_length_pixels(wanted->margin, frame->height) : 0;
    fl_rect box = { .width = picture->width, .height = picture->height };
    if (wanted->width.value != 0) {
        box.width = fl_length_pixels(wanted->width, frame->width);
        box.height = (int)lround(fmin(
            fmax(fl_pixel_stretch(frame) * box.width * picture->height / picture->width, 1), most_height));
    }
    box.x = fl_position_with_margin(wanted->x, box.width, frame->width, margin);
    box.y = fl_position_with_margin(wanted->y, box.height, frame->height, margin);
    return box;
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const fl_picture *picture = step->loaded;
    const fl_format *in = &step->in;
    if (!picture)
        return fl_fail_unloaded("overlay", err);
    step->state_bytes = fl_sticker_plan(step->planned, in, place_for(step->params, &picture->format, in));
    if (step->state_bytes == 0) {
        fl_step_keep_planes(step);
        return FL_OK;
    }
    for (int p = 0; p < fl_plane_count(in); p++)
        step->reads[p] = 1U << p | (unsigned)in->has_alpha << fl_colour_count(in);
    const fl_rect shown = ((const fl_sticker_layout *)step->planned)->shown;
    step->cpu_ns_per_pixel = 0.4 + 0.5 * shown.width * shown.height / in->width / in->height;
    return FL_OK;
}

static void fill_state(const fl_step *step, void *dabs)
{
    fl_sticker_fill(step->planned, &step->in, step->loaded, ((const params *)step->params)->opacity, dabs);
}

const fl_filter fl_filter_overlay = {
    .name = "overlay",
    .help = "Lay a picture, such as a logo, over the frame",
    .details =
        "The picture is read at 8 bits, takes the frame's matrix and range, and is blended by its alpha, "
        "within 1 level of float64 at 8 bits. It may start at any pixel, and what lies past the frame is cut "
        "off. `width` scales it once, bilinearly, without aliasing and with regard to the frame's pixel "
        "shape; colour under transparent pixels never shows. A gray frame stays gray. On HDR, put it after "
        "`tonemap`. Of an animation, only the first picture is used. A reload reads the file again.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(fl_sticker_layout),
    .plan = plan,
    .cpu = fl_overlay_cpu,
    .cuda = FL_IF_CUDA(fl_overlay_cuda),
    .check = check,
    .load = load,
    .unload = unload,
    .loaded_equal = loaded_equal,
    .fill_state = fill_state,
};
