#include "filters/motion/motion.h"

#include <string.h>

#include "common/paint.h"
#include "common/polygon.h"

enum { NONE, BOXES };
enum { LEAST_CELL = 4 }; /* Fewer pixels average too little noise away. */

typedef struct {
    double threshold, min_area, hold;
    char *zone, *ignore;
    int show;
} params;

/* From a motion_start to its motion_end. */
typedef struct {
    bool is_open;
    double latest_stir;
    fl_region covered;
} episode;

typedef struct {
    fl_motion_rule rule;
    fl_pen pen;
    fl_polygon zone, ignore; /* With no corners if not given. */
    episode episode;         /* For `collect` and `conclude` alone. */
} planned;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, threshold), .min = 1, .max = 255, .initial = 12,
      .help = "The least change of a cell's luma, in 255ths of white; noise raises it" },
    { FL_OPTION_REAL(params, min_area), .min = 0, .max = 1, .initial = 0.001,
      .help = "The least share of the frame that a moving thing's box takes" },
    { FL_OPTION_REAL(params, hold), .min = 0, .max = 3600, .initial = 2,
      .help = "Seconds without movement after which a motion ends" },
    { FL_OPTION_TEXT(params, zone), .lists_numbers = true, .initial_text = "the whole frame",
      .help = "The polygon to watch: x,y shares of the frame from 0 to 1, split by commas or spaces" },
    { FL_OPTION_TEXT(params, ignore), .lists_numbers = true, .initial_text = "none",
      .help = "A polygon not to watch, such as a tree or the camera's clock" },
    { FL_OPTION_CHOICE(params, show, "none", "boxes"), .help = "What is drawn on the picture" },
    { 0 },
};

static fl_status read_polygon(fl_polygon *polygon, const char *option, const char *points, fl_error *err)
{
    const fl_status status = points ? fl_polygon_parse(polygon, points, err) : FL_OK;
    if (status != FL_OK)
        fl_error_prefix(err, "motion.%s", option);
    return status;
}

static fl_status check(const void *given, fl_error *err)
{
    const params *wanted = given;
    fl_polygon polygon;
    FL_TRY(read_polygon(&polygon, "zone", wanted->zone, err));
    return read_polygon(&polygon, "ignore", wanted->ignore, err);
}

/* The cells may stop short of the frame's right and lower edge. */
static void stretch_to_cells(fl_polygon *polygon, const fl_motion_rule *rule)
{
    for (fl_point *corner = polygon->corners; corner < polygon->corners + polygon->count; corner++) {
        corner->x *= (double)rule->width / (rule->shape.columns * rule->shape.cell_width);
        corner->y *= (double)rule->height / (rule->shape.rows * rule->shape.cell_height);
    }
}

static void watch_row(const planned *made, int y, uint8_t *watched)
{
    const fl_thumbnail shape = made->rule.shape;
    uint8_t ignored[FL_MOTION_ACROSS];
    fl_polygon_row(&made->zone, FL_PIXELS_TOUCHED, shape.columns, shape.rows, y, watched);
    fl_polygon_row(&made->ignore, FL_PIXELS_TOUCHED, shape.columns, shape.rows, y, ignored);
    for (int x = 0; x < shape.columns; x++)
        watched[x] = (watched[x] || !made->zone.count) && !ignored[x];
}

static bool watches_anything(const planned *made)
{
    uint8_t watched[FL_MOTION_ACROSS];
    for (int y = 0; y < made->rule.shape.rows; y++) {
        watch_row(made, y, watched);
        if (memchr(watched, 1, made->rule.shape.columns))
            return true;
    }
    return false;
}

/* The state and the scratch are both cut into parts, each of which holds one grid of the largest entries. */
enum { WATCHED, CELLS, MEMORY = CELLS + 2, STATE_PARTS };
enum { LEVELS, NOTES, FOREGROUND, REGIONS, REGIONS_SCRATCH };

static size_t part_bytes(fl_thumbnail shape)
{
    const size_t grid = sizeof(fl_motion_cell) * shape.columns * shape.rows;
    return fl_round_up(grid > sizeof(fl_regions) ? grid : sizeof(fl_regions), FL_PITCH_MULTIPLE);
}

static void *part(void *memory, int index, fl_thumbnail shape)
{
    return (uint8_t *)memory + index * part_bytes(shape);
}

static fl_status plan(fl_step *step, fl_error *err)
{
    const params *wanted = step->params;
    planned *made = step->planned;
    const fl_thumbnail shape = fl_thumbnail_for(&step->in, FL_MOTION_ACROSS, LEAST_CELL);
    made->rule = (fl_motion_rule){ shape, step->in.width, step->in.height,
                                   (int)lround(wanted->threshold * FL_THUMBNAIL_LEVEL),
                                   (int)ceil(wanted->min_area * shape.columns * shape.rows - 1e-7) };
    made->pen = fl_pen_for(&step->in);
    FL_TRY(read_polygon(&made->zone, "zone", wanted->zone, err));
    FL_TRY(read_polygon(&made->ignore, "ignore", wanted->ignore, err));
    stretch_to_cells(&made->zone, &made->rule);
    stretch_to_cells(&made->ignore, &made->rule);
    if (!watches_anything(made))
        return fl_fail(
            err, FL_ERR_USAGE,
            "motion has nothing left to watch in %dx%d; enlarge motion.zone or shrink motion.ignore",
            step->in.width, step->in.height);
    step->state_bytes = STATE_PARTS * part_bytes(shape);
    fl_step_need_scratch(step, REGIONS_SCRATCH * part_bytes(shape) +
                                   fl_regions_scratch(shape.columns, shape.rows, FL_MOTION_JOIN));
    if (wanted->show == NONE)
        fl_step_keep_planes(step);
    step->cpu_ns_per_pixel = wanted->show == NONE ? 0.25 : 0.4;
    return FL_OK;
}

static void fill_state(const fl_step *step, void *state)
{
    const planned *made = step->planned;
    const fl_thumbnail shape = made->rule.shape;
    for (int y = 0; y < shape.rows; y++)
        watch_row(made, y, (uint8_t *)part(state, WATCHED, shape) + y * shape.columns);
}

static fl_motion_job job_for(const fl_work *work)
{
    const fl_motion_rule rule = ((const planned *)work->planned)->rule;
    const fl_thumbnail shape = rule.shape;
    const int turn = (int)(work->frame % 2);
    return (fl_motion_job){
        .rule = rule,
        .now = llround(work->position * 1000),
        .is_first = work->frame == 0,
        .watched = part(work->state, WATCHED, shape),
        .before = part(work->state, CELLS + turn, shape),
        .after = part(work->state, CELLS + 1 - turn, shape),
        .memory = part(work->state, MEMORY, shape),
        .levels = part(work->scratch, LEVELS, shape),
        .notes = part(work->scratch, NOTES, shape),
        .foreground = { part(work->scratch, FOREGROUND, shape), shape.columns, shape.columns, shape.rows },
        .regions = part(work->scratch, REGIONS, shape),
        .regions_scratch = part(work->scratch, REGIONS_SCRATCH, shape),
        .result = work->result,
    };
}

static void run_cpu(const fl_work *work)
{
    const fl_motion_job job = job_for(work);
    fl_thumbnail_cpu(job.levels, job.rule.shape, &work->in);
    fl_motion_cpu(&job);
    if (((const params *)work->params)->show == BOXES)
        fl_outline_cpu(work, job.regions, ((const planned *)work->planned)->pen);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_motion_job job = job_for(work);
    fl_thumbnail_cuda(stream, job.levels, job.rule.shape, &work->in);
    fl_motion_cuda(stream, &job);
    if (((const params *)work->params)->show == BOXES)
        fl_outline_cuda(stream, work, job.regions, ((const planned *)work->planned)->pen);
}
#endif

static void report(const char *type, const fl_regions *regions, fl_listener listener)
{
    fl_finding finding = { 0 };
    fl_regions_to_finding(regions, type, &finding);
    listener.found(listener.context, &finding);
}

static void conclude(const fl_step *step, fl_listener listener)
{
    episode *current = &((planned *)step->planned)->episode;
    if (current->is_open)
        report("motion_end", &(fl_regions){ step->in.width, step->in.height, 1, { current->covered } },
               listener);
    current->is_open = false;
}

static void collect(const fl_step *step, const void *result, double position, fl_listener listener)
{
    const fl_motion_result *seen = result;
    episode *current = &((planned *)step->planned)->episode;
    current->latest_stir = fmin(current->latest_stir, position);
    if (!seen->moving.count) {
        if (position - current->latest_stir >= ((const params *)step->params)->hold - 1e-6)
            conclude(step, listener);
        return;
    }
    if (!seen->stirs)
        return;
    if (!current->is_open) {
        *current = (episode){ .is_open = true, .covered = fl_region_empty() };
        report("motion_start", &seen->moving, listener);
    }
    current->latest_stir = position;
    for (int i = 0; i < seen->moving.count; i++) {
        current->covered = fl_region_union(current->covered, seen->moving.items[i]);
        current->covered.area = 0; /* The sum would overflow in a long motion. */
    }
}

const fl_filter fl_filter_motion = {
    .name = "motion",
    .help = "Report when something starts and stops moving",
    .details =
        "Luma is averaged in cells of 1/128 of the longer side, and at least 4 pixels, and compared with a "
        "background that follows the picture within seconds. A cell counts if it differs by `threshold`, by "
        "more than the noise, which is measured, and by more than a change of light in the 7x7 cells around "
        "it explains. `motion_start` comes, with up to 32 boxes, once such cells have kept changing for 0.2 "
        "seconds and 3 frames, so a single jump is not motion. `motion_end` comes `hold` seconds after the "
        "last movement, but no sooner than 0.7, and when the input breaks off or ends; its one box holds all "
        "that moved. A thing that stops soon becomes background. Cells that `zone` touches are watched, "
        "unless `ignore` touches them. Colour is not looked at, so a thing as bright as its background is "
        "missed. Leaves, rain, a shaking camera, and light or shadow with a sharp edge that moves or fades "
        "are motion.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .check = check,
    .fill_state = fill_state,
    .result_size = sizeof(fl_motion_result),
    .collect = collect,
    .conclude = conclude,
};
