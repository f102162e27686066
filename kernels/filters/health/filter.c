#include "filters/health/health.h"

#include <math.h>

#include "filters/health/stall.h"
#include "filters/health/view.h"

enum { LEAST_TILE = 12 }; /* Cells. */

static const double RECOVERY_SECONDS = 1, LONGEST_LAPSE = 0.5;
static const double ROUNDING = 1e-6; /* Of differences between frames' times. */
static const char *const REASONS[FL_DIAGNOSES] = { "ok", "covered", "dark", "defocused", "frozen" };

typedef struct {
    double after;
} params;

/* A time in which a condition has held, apart from short lapses. */
typedef struct {
    bool has_begun;
    double first, latest;
} spell;

typedef struct {
    fl_health_view usual;
    fl_stall stall;
    spell spells[FL_DIAGNOSES];
    bool has_begun;
    double previous_frame;
    fl_diagnosis reported;
} history;

typedef struct {
    fl_health_tiling tiling;
    history history; /* For `collect` and `conclude` alone. */
} planned;

static const fl_option options[] = {
    { FL_OPTION_REAL(params, after), .min = 0, .max = 86400, .initial = 5,
      .help = "Seconds for which a fault must last; keep it above the time between the camera's keyframes" },
    { 0 },
};

static fl_status plan(fl_step *step, fl_error *err)
{
    (void)err;
    const fl_thumbnail shape = fl_thumbnail_for(&step->in, FL_HEALTH_ACROSS, 1);
    const int side =
        fl_max(fl_divide_up(fl_max(shape.columns, shape.rows), FL_HEALTH_TILES_ACROSS), LEAST_TILE);
    ((planned *)step->planned)->tiling =
        (fl_health_tiling){ shape, fl_divide_up(shape.columns, side), fl_divide_up(shape.rows, side) };
    step->state_bytes = 2 * fl_thumbnail_bytes(shape);
    fl_step_keep_planes(step);
    step->cpu_ns_per_pixel = 0.2;
    return FL_OK;
}

static uint16_t *thumbnail_of(const fl_work *work, int64_t frame)
{
    const size_t bytes = fl_thumbnail_bytes(((const planned *)work->planned)->tiling.shape);
    return (uint16_t *)((uint8_t *)work->state + frame % 2 * bytes);
}

static fl_health_job job_for(const fl_work *work)
{
    return (fl_health_job){ ((const planned *)work->planned)->tiling, thumbnail_of(work, work->frame),
                            thumbnail_of(work, work->frame - (work->frame > 0)), work->result };
}

static void run_cpu(const fl_work *work)
{
    const fl_health_job job = job_for(work);
    fl_thumbnail_cpu(job.levels, job.tiling.shape, &work->in);
    fl_health_cpu(&job);
}

#ifdef FL_HAVE_CUDA
static void run_cuda(fl_stream *stream, const fl_work *work)
{
    const fl_health_job job = job_for(work);
    fl_thumbnail_cuda(stream, job.levels, job.tiling.shape, &work->in);
    fl_health_cuda(stream, &job);
}
#endif

/* An encoder repeats a dark or featureless picture exactly, so the other faults come before a freeze. */
static fl_diagnosis diagnose(planned *made, const fl_health_tile *tiles, double now, double after)
{
    history *past = &made->history;
    const fl_diagnosis seen = fl_health_judge_view(&past->usual, &made->tiling, tiles,
                                                   past->has_begun ? now - past->previous_frame : 0);
    if (seen == FL_HEALTHY)
        return fl_stall_has_lasted(&past->stall, &made->tiling, tiles, now, after - ROUNDING) ? FL_FROZEN
                                                                                              : seen;
    past->stall = (fl_stall){ .keyframe_gap = past->stall.keyframe_gap };
    return seen;
}

/* Returns how long it has held. */
static double extend_spell(history *past, fl_diagnosis condition, double now)
{
    spell *current = &past->spells[condition];
    if (!current->has_begun ||
        (current->latest < past->previous_frame && now - current->latest > LONGEST_LAPSE))
        *current = (spell){ .has_begun = true, .first = now };
    past->has_begun = true;
    past->previous_frame = current->latest = now;
    return now - current->first + ROUNDING;
}

static void collect(const fl_step *step, const void *result, double position, fl_listener listener)
{
    planned *made = step->planned;
    history *past = &made->history;
    const double after = ((const params *)step->params)->after, recovery = fmin(after, RECOVERY_SECONDS);
    if (position < past->previous_frame)
        *past = (history){ .reported = past->reported };
    const fl_diagnosis seen = diagnose(made, result, position, after);
    const double held = extend_spell(past, seen, position);
    /* A freeze has waited already. */
    if (seen == past->reported || held < (seen == FL_FROZEN ? 0 : seen == FL_HEALTHY ? recovery : after))
        return;
    /* A picture on the line between two conditions keeps the fault that was reported. */
    const spell *reported = &past->spells[past->reported];
    if (past->reported != FL_HEALTHY && reported->has_begun && position - reported->latest < recovery)
        return;
    past->reported = seen;
    listener.found(listener.context, &(fl_finding){ .type = "health", .reason = REASONS[seen] });
}

/* A break mends nothing, so it gives no `ok`. A fault that is still there after it is reported again. */
static void conclude(const fl_step *step, fl_listener listener)
{
    (void)listener;
    ((planned *)step->planned)->history = (history){ 0 };
}

const fl_filter fl_filter_health = {
    .name = "health",
    .help = "Report a covered, dark, defocused or frozen camera",
    .details =
        "A `health` event gives the `reason` once a fault has lasted `after` seconds, and `ok` a second "
        "after it has passed. A break in the input starts afresh, with no `ok`. The picture is untouched. "
        "`dark`: nine tenths of it are below 1/7 of white; a cover that lets no light in is dark too. "
        "`covered`: under 8% of it has edges, or under 40% of what had them in the same view; a cover with a "
        "sharp pattern is missed, and a bare wall or thick fog is taken for one. `defocused`: its edges are "
        "blurred by a sigma of about 0.5% of the longer side, or 0.3% if the same view was crisp before. "
        "`frozen`: frames repeat, and no new picture comes. If they stopped in mid-movement, an encoder's "
        "keyframes do not count as new. In a still scene they do until they repeat too, which may take many "
        "of them, and at a constant bit rate may never happen. A still scene is taken for frozen once if its "
        "keyframes are further apart than `after` with only repeats between, and always if no noise at all "
        "survives encoding, since the two are then the same bytes.",
    .options = options,
    .params_size = sizeof(params),
    .planned_size = sizeof(planned),
    .plan = plan,
    .cpu = run_cpu,
    .cuda = FL_IF_CUDA(run_cuda),
    .result_size = FL_HEALTH_MOST_TILES * sizeof(fl_health_tile),
    .collect = collect,
    .conclude = conclude,
};
