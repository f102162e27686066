#include "filters/clahe/clahe.h"

#include <math.h>

typedef struct {
    double limit;
    int tiles;
    double smoothing;
} params;

/* A narrower tile has too few samples to tell how its levels are spread. */
enum { MIN_TILE_SIDE = 8 };

static const fl_option options[] = {
    { FL_OPTION_REAL(params, limit), .min = 1, .max = 256, .initial = 2,
      .help = "The most by which contrast, and so noise, is multiplied; 1 changes nothing" },
    { FL_OPTION_INT(params, tiles), .min = 1, .max = FL_CLAHE_MOST_TILES, .initial = 8,
      .help = "Along each side; 1 treats the whole picture alike" },
    { FL_OPTION_REAL(params, smoothing), .min = 1, .max = 250, .initial = 12,
      .help = "About how many frames it takes to follow a change; 1 treats each frame alone" },
    { 0 },
};

static fl_clahe_axis axis_for(const params *wanted, int pixels)
{
    const int tiles = fl_clamp(pixels / MIN_TILE_SIDE, 1, wanted->tiles);
    return (fl_clahe_axis){ tiles, pixels, (float)tiles / (float)pixels };
}

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const fl_format *in = &step->in;
    const int tiles = axis_for(step->params, in->width).tiles * axis_for(step->params, in->height).tiles,
              planes = in->model == FL_RGB ? 3 : 1;
    fl_step_keep_planes(step);
    for (int p = 0; p < planes; p++) {
        step->keeps[p] = FL_COMPUTED;
        step->reads[p] = (1U << planes) - 1;
    }
    step->state_bytes = tiles * sizeof(fl_clahe_table);
    step->scratch_bytes = step->backend == FL_BACKEND_CPU
                              ? fl_clahe_cpu_scratch(in->width, in->height)
                              : sizeof(int) * FL_CLAHE_BINS * tiles * fl_clahe_blocks_per_tile(tiles);
    step->cpu_ns_per_pixel = in->model == FL_RGB ? 4 : 2.5;
    return FL_OK;
}

fl_clahe_job fl_clahe_job_for(const fl_work *work)
{
    const params *wanted = work->params;
    const fl_format *format = &work->in.format;
    const bool is_rgb = format->model == FL_RGB, is_full = is_rgb || format->full_range;
    const int shift = format->depth - 8;
    fl_clahe_job job = {
        .tables = work->state,
        .across = axis_for(wanted, format->width),
        .down = axis_for(wanted, format->height),
        .black = is_full ? 0 : 16 << shift,
        .white = is_full ? fl_white(format) : 235 << shift,
        .bin_shift = shift,
        .most_weight = (int)lround(wanted->limit * FL_CLAHE_EVEN),
        /* A plain mean at first, so that the first frame counts for no more than the next. */
        .pace = (float)(1 / fmin((double)work->frame + 1, wanted->smoothing)),
        .is_rgb = is_rgb,
    };
    job.bin_count = fl_clahe_bin(&job, job.white) + 1;
    for (int p = 0; p < (is_rgb ? 3 : 1); p++) {
        job.in[p] = work->in.planes[p];
        job.out[p] = work->out.planes[p];
    }
    return job;
}

const fl_filter fl_filter_clahe = {
    .name = "clahe",
    .help = "Bring out detail in shadows, haze and glare, by equalising each tile's histogram",
    .details =
        "Each tile's histogram of luma has a bin for each level of 8 bits. What exceeds limit times the mean "
        "is shared among the other bins, and the running sum is the tile's curve. Curves are blended between "
        "the tiles' centres, and averaged over time so that the picture does not flicker; after a cut they "
        "lag. They are straight within a bin, so deeper pictures get no bands. Luma is within 1 level of "
        "float64, or 3 at 16 bits. Chroma, alpha and levels outside the range stay; transparent pixels count "
        "like others. R, G and B are multiplied by one factor, which stops where one of them reaches white. "
        "A small picture gets fewer tiles, of at least 8 pixels.",
    .options = options,
    .params_size = sizeof(params),
    .plan = plan,
    .cpu = fl_clahe_cpu,
    .cuda = FL_IF_CUDA(fl_clahe_cuda),
};
