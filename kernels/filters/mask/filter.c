#include "filters/mask/mask.h"

#include <stdlib.h>

#include "common/colour.h"
#include "filters/mask/area.h"

enum { DEFAULT_CELLS = 16, LEAST_DEFAULT_SIZE = 16 };

typedef struct {
    char *points, *file;
    int style;
    fl_length size;
    fl_colour color;
    bool invert;
} params;

typedef struct {
    fl_polygon polygon;
    fl_levels fill;
    int size, columns, rows;
} planned;

static const fl_option options[] = {
    { FL_OPTION_TEXT(params, points), .lists_numbers = true, .initial_text = "none",
      .help = "A polygon's corners: x,y shares of the frame from 0 to 1, split by commas or spaces" },
    { FL_OPTION_TEXT(params, file), .initial_text = "none",
      .help = "A picture with the area painted white on black, or in any colour on transparent" },
    { FL_OPTION_CHOICE(params, style, "fill", "pixelate", "blur"), .help = "What the area is covered with" },
    { FL_OPTION_LENGTH(params, size), .min = 2, .max = FL_MAX_SIDE,
      .initial_text = "1/16 of the longer side, and at least 16",
      .help = "The side of the cells that pixelate and blur average; a share is of the height" },
    { FL_OPTION_COLOUR(params, color), .initial_text = "black",
      .help = "The colour of a fill, which must be opaque" },
    { FL_OPTION_SWITCH(params, invert), .help = "Cover all but the area" },
    { 0 },
};

static fl_status read_options(const params *wanted, fl_polygon *polygon, fl_error *err)
{
    if (!wanted->points && !wanted->file)
        return fl_fail(
            err, FL_ERR_USAGE,
            "mask needs points or a file, as in mask=0,0,0.5,0,0.5,0.5,0,0.5 or mask=file=area.png");
    if (wanted->color.alpha != 255)
        return fl_fail(err, FL_ERR_USAGE,
                       "mask.color is not opaque, so the picture would show through; use #rrggbb");
    const fl_status status = wanted->points ? fl_polygon_parse(polygon, wanted->points, err) : FL_OK;
    if (status != FL_OK)
        fl_error_prefix(err, "mask.points");
    return status;
}

static fl_status check(const void *given, fl_error *err)
{
    fl_polygon polygon;
    return read_options(given, &polygon, err);
}

static fl_status load(const void *given, const fl_surroundings *surroundings, void **loaded, fl_error *err)
{
    const params *wanted = given;
    fl_stencil *stencil = NULL;
    const fl_status status =
        wanted->file ? fl_stencil_load(&stencil, wanted->file, wanted->invert, surroundings, err) : FL_OK;
    if (status != FL_OK)
        fl_error_prefix(err, "mask.file: ");
    *loaded = stencil;
    return status;
}

static bool loaded_equal(const void *a, const void *b)
{
    return fl_stencil_equal(a, b);
}

/* The state holds luma's cover, and then chroma's if that is subsampled. */
static fl_plane cover_of(void *state, const fl_format *format, int plane)
{
    const bool is_subsampled = fl_shift_x(format, plane) || fl_shift_y(format, plane);
    return fl_plane_in((uint8_t *)state +
                           (is_subsampled ? fl_plane_size(format->width, format->height, 1) : 0),
                       0, fl_component_width(format, plane), fl_component_height(format, plane), 1);
}

/* Scratch has room for three planes of 32-bit entries for each of the picture's. */
static fl_plane scratch_plane(void *scratch, int index, const fl_format *format, int rows)
{
    return fl_plane_in(scratch, index, format->width, rows, 4);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const params *wanted = step->params;
    const fl_format *in = &step->in;
    planned *made = step->planned;
    FL_TRY(read_options(wanted, &made->polygon, err));
    if (wanted->file && !step->loaded)
        return fl_fail_unloaded("mask", err);
    const int size = wanted->size.value != 0
                         ? fl_length_pixels(wanted->size, in->height)
                         : fl_max(fl_max(in->width, in->height) / DEFAULT_CELLS, LEAST_DEFAULT_SIZE);
    made->size = (int)fl_round_up(size, 2);
    made->columns = fl_max(in->width / made->size, 1);
    made->rows = fl_max(in->height / made->size, 1);
    made->fill = fl_colour_levels(wanted->color, in);
    step->state_bytes = fl_plane_size(in->width, in->height, 1);
    if (in->chroma_shift_x || in->chroma_shift_y)
        step->state_bytes += fl_plane_size(fl_component_width(in, 1), fl_component_height(in, 1), 1);
    if (wanted->style != FL_MASK_FILL)
        fl_step_need_scratch(step, fl_plane_size(in->width, made->rows, 4) * 3 * fl_plane_count(in));
    fl_step_planes_apart(step);
    step->mixing = wanted->style == FL_MASK_FILL ? FL_MIXES_NOTHING : FL_AVERAGES;
    step->cpu_ns_per_pixel = wanted->style == FL_MASK_FILL ? 0.3 : 0.6;
    return FL_OK;
}

static void fill_state(const fl_step *step, void *state)
{
    const params *wanted = step->params;
    const fl_format *in = &step->in;
    const fl_area area = { wanted->points ? &((const planned *)step->planned)->polygon : NULL, step->loaded,
                           wanted->invert };
    fl_area_cover(&area, cover_of(state, in, 0));
    if (in->chroma_shift_x || in->chroma_shift_y)
        fl_area_cover_chroma(cover_of(state, in, 1), cover_of(state, in, 0), in);
}

static fl_mask_job job_for(const fl_work *work)
{
    const planned *made = work->planned;
    const fl_format *format = &work->in.format;
    fl_mask_job job = { .format = *format, ((const params *)work->params)->style, made->columns, made->rows };
    for (int p = 0; p < FL_MAX_PLANES; p++) {
        const fl_plane out = work->out.planes[p];
        fl_mask_plane *plane = &job.planes[p];
        if (out.data)
            *plane = (fl_mask_plane){ out, work->in.planes[p], cover_of(work->state, format, p),
                                      made->fill.at[p] };
        if (!out.data || job.style == FL_MASK_FILL)
            continue;
        plane->across = (fl_cells){ made->columns, made->size >> fl_shift_x(format, p), out.width };
        plane->down = (fl_cells){ made->rows, made->size >> fl_shift_y(format, p), out.height };
        plane->sums = scratch_plane(work->scratch, 3 * p, format, made->rows);
        plane->means = scratch_plane(work->scratch, 3 * p + 1, format, made->rows);
        plane->strips = scratch_plane(work->scratch, 3 * p + 2, format, made->rows);
    }
    return job;
}

static void run_cpu(const fl_work *work)
{
    const fl_mask_job job = job_for(work);
    fl_mask_cpu(&job);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_mask_job job = job_for(work);
    fl_mask_cuda(stream, &job);
}
#endif

const fl_filter fl_filter_mask = {
    .name = "mask",
    .help = "Hide an area, for privacy",
    .details =
        "Every pixel that the area touches is covered, in all planes, and so is each chroma sample that such "
        "a pixel shares; with `invert`, every pixel that is not wholly inside. What a polygon winds around "
        "twice is covered either way. Frigate's lists of points paste in. A `file` is stretched over the "
        "frame, whatever its size. If it has wholly transparent pixels, the area is all the others; if not, "
        "it is those with red, green or blue at 32 of 255 or more. With both options the area is what either "
        "marks. A file that is missing, damaged or covers nothing is an error. `pixelate` shows each cell's "
        "mean, and `blur` a smooth surface over the same means, so neither holds finer detail. `size` is "
        "rounded up to even, and the last cell takes the remainder. Both still show colours and movement, "
        "and small cells hide little; only `fill` shows nothing.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .check = check,
    .load = load,
    .unload = free,
    .loaded_equal = loaded_equal,
    .fill_state = fill_state,
};
