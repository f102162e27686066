#include "filters/skin/skin.h"

#include <math.h>

enum { BOXES, MASK, PIXELATE, NONE };
enum { MAX_WINDOW = 4095 }; /* Its luma sum fits 32 bits. */
enum { LEAST_CELL = 8 };

typedef struct {
    fl_length window;
    double threshold;
    int min_luma, max_luma, show;
} params;

typedef struct {
    fl_skin_rule rule;
    fl_pen pen;
    int square;
} planned;

static const fl_option options[] = {
    { FL_OPTION_LENGTH(params, window), .min = 1, .max = MAX_WINDOW, .initial = 15,
      .help = "The side of the square around each pixel; a share is of the height" },
    { FL_OPTION_REAL(params, threshold), .min = 0, .max = 1, .initial = 0.5,
      .help = "The least share of skin in it" },
    { FL_OPTION_INT(params, min_luma), .min = 0, .max = 255, .initial = 40,
      .help = "Its least mean luma, in 8-bit levels" },
    { FL_OPTION_INT(params, max_luma), .min = 0, .max = 255, .initial = 255, .help = "Its greatest" },
    { FL_OPTION_CHOICE(params, show, "boxes", "mask", "pixelate", "none"),
      .help = "What is done to the picture" },
    { 0 },
};

static fl_status check(const void *given, fl_error *err)
{
    const params *wanted = given;
    if (wanted->min_luma > wanted->max_luma)
        return fl_fail(err, FL_ERR_USAGE,
                       "skin.min_luma is %d and skin.max_luma %d, so nothing could be found; lower the first",
                       wanted->min_luma, wanted->max_luma);
    return FL_OK;
}

/* Scratch holds two integrals, three planes of bytes, the regions, and what each stage needs for itself. */
static size_t regions_offset(const fl_format *format)
{
    return 2 * fl_plane_size(format->width, format->height, 4) +
           3 * fl_plane_size(format->width, format->height, 1);
}

static size_t stage_offset(const fl_format *format)
{
    return regions_offset(format) + fl_round_up(sizeof(fl_regions), FL_PITCH_MULTIPLE);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const params *wanted = step->params;
    const int width = step->in.width, height = step->in.height;
    const int window = fl_min(fl_length_pixels(wanted->window, height), MAX_WINDOW);
    const uint32_t area = (uint32_t)window * window;
    const fl_reach reach = { window / 2, (window - 1) / 2, window / 2, (window - 1) / 2 };
    *(planned *)step->planned = (planned){
        { reach, (uint32_t)ceil(wanted->threshold * area - 1e-7), wanted->min_luma * area,
          wanted->max_luma * area },
        fl_pen_for(&step->in),
        fl_clamp((int)fl_round_up(window, 2), 8, FL_MOST_SQUARE),
    };
    const size_t offset = stage_offset(&step->in);
    fl_step_need_scratch(step, offset + 2 * fl_integral_scratch(width, height, 1, step->backend));
    fl_step_need_scratch(step, offset + fl_regions_scratch(width, height, LEAST_CELL));
    if (step->backend == FL_BACKEND_CPU)
        fl_step_need_scratch(step, offset + fl_skin_cpu_scratch(width, height, reach));
    if (wanted->show == MASK)
        fl_step_gives_gray(step);
    if (wanted->show == NONE)
        fl_step_keep_planes(step);
    step->cpu_ns_per_pixel = 5;
    return FL_OK;
}

static fl_skin_search search_for(const fl_work *work)
{
    const fl_format *format = &work->in.format;
    fl_skin_search search = { work->in, ((const planned *)work->planned)->rule };
    uint8_t *scratch = work->scratch, *bytes = scratch + 2 * fl_plane_size(format->width, format->height, 4);
    for (int i = 0; i < 2; i++) {
        search.integrals[i] = fl_plane_in(scratch, i, format->width, format->height, 4);
        search.samples[i] = fl_plane_in(bytes, i, format->width, format->height, 1);
    }
    search.mask = fl_plane_in(bytes, 2, format->width, format->height, 1);
    if (((const params *)work->params)->show == MASK)
        search.shown = work->out.planes[0];
    search.regions = (fl_regions *)(scratch + regions_offset(format));
    search.scratch = scratch + stage_offset(format);
    return search;
}

static void run_cpu(const fl_work *work)
{
    const planned *made = work->planned;
    const fl_skin_search search = search_for(work);
    const int show = ((const params *)work->params)->show;
    fl_skin_search_cpu(&search);
    fl_regions_cpu(search.regions, work->result, search.mask, LEAST_CELL, search.scratch);
    if (show == BOXES)
        fl_outline_cpu(work, search.regions, made->pen);
    else if (show == PIXELATE)
        fl_pixelate_cpu(work, search.mask, made->square);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const planned *made = work->planned;
    const fl_skin_search search = search_for(work);
    const int show = ((const params *)work->params)->show;
    fl_skin_search_cuda(stream, &search);
    fl_regions_cuda(stream, search.regions, work->result, search.mask, LEAST_CELL, search.scratch);
    if (show == BOXES)
        fl_outline_cuda(stream, work, search.regions, made->pen);
    else if (show == PIXELATE)
        fl_pixelate_cuda(stream, work, search.mask, made->square);
}
#endif

static void collect(const fl_step *step, const void *result, double position, fl_listener listener)
{
    (void)step, (void)position;
    fl_finding finding = { 0 };
    if (fl_regions_to_finding(result, "skin", &finding))
        listener.found(listener.context, &finding);
}

const fl_filter fl_filter_skin = {
    .name = "skin",
    .help = "Find skin-coloured regions, and report them as events",
    .details = "A pixel is skin if its Cb is 77 to 127 and its Cr 133 to 173, by the top 8 bits of the "
               "stored samples; RGB is converted as JPEG does, and a gray picture has no skin. A pixel is "
               "true if its window passes both tests, exactly. An even window reaches one pixel further left "
               "and up. True pixels in touching cells make a region; a cell is 1/128 of the longer side, and "
               "at least 8 pixels. The 32 largest regions are boxed and reported. `pixelate` hides every "
               "true pixel, in squares of the window's size, from 8 to 128. This tests colour alone: wood "
               "and sand pass, and skin in coloured light may not.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .check = check,
    .result_size = sizeof(fl_regions),
    .collect = collect,
};
