#include "pipeline/monitor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"

enum { REMEMBERED_FAULTS = 8 };
static const double SMOOTHING = 1.0 / 16, RATE_SECONDS = 2;

const char *const fl_state_names[FL_STATE_COUNT] = { "connecting", "live", "offline", "failed", "done" };

const int fl_ready_limits_ms[FL_READY_LIMITS] = { 1, 2, 5, 10, 25, 100, 500 };

/* A fault often takes turns between a few reasons. Each is logged once until it is over. */
typedef struct {
    uint64_t logged[REMEMBERED_FAULTS];
    int logged_count;
    bool was_live;
} history;

struct fl_monitor {
    char *name;
    pthread_mutex_t lock;
    fl_pipeline_status status;
    history histories[1 + FL_MAX_OUTPUTS];
    fl_error filter_problem;
    bool is_blocked;
    double rate_since, latest_frame;
    int rate_frames;
    bool is_first_rate;
    double stage_seconds[FL_STAGE_COUNT][FL_MAX_OUTPUTS], latencies[FL_MAX_OUTPUTS];
    _Atomic double busy_since[FL_STAGE_COUNT][FL_MAX_OUTPUTS]; /* 0 while idle. */
};

fl_monitor *fl_monitor_create(const char *name)
{
    fl_monitor *monitor = calloc(1, sizeof *monitor);
    if (monitor) {
        monitor->name = name ? strdup(name) : NULL;
        pthread_mutex_init(&monitor->lock, NULL);
    }
    return monitor;
}

void fl_monitor_destroy(fl_monitor *monitor)
{
    if (!monitor)
        return;
    pthread_mutex_destroy(&monitor->lock);
    free(monitor->name);
    free(monitor);
}

static bool enter(fl_monitor *monitor)
{
    return monitor && pthread_mutex_lock(&monitor->lock) == 0;
}

static void leave(fl_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

static double largest(const double values[FL_MAX_OUTPUTS])
{
    double most = 0;
    for (int i = 0; i < FL_MAX_OUTPUTS; i++)
        most = fmax(most, values[i]);
    return most;
}

void fl_monitor_read(fl_monitor *monitor, fl_pipeline_status *status)
{
    if (!enter(monitor))
        return;
    *status = monitor->status;
    for (fl_stage stage = 0; stage < FL_STAGE_COUNT; stage++)
        status->stage_seconds[stage] = largest(monitor->stage_seconds[stage]);
    status->latency_seconds = largest(monitor->latencies);
    if (status->input.state != FL_LIVE) {
        status->fps = 0;
    } else if (monitor->filter_problem.text[0]) {
        status->input.reason = monitor->filter_problem;
        status->input.state = monitor->is_blocked ? FL_FAILED : FL_LIVE;
    }
    leave(monitor);
}

static fl_condition *condition_of(fl_monitor *monitor, int output)
{
    return output == FL_THE_INPUT ? &monitor->status.input : &monitor->status.outputs[output].condition;
}

void fl_monitor_begin_run(fl_monitor *monitor, bool has_same_outputs)
{
    if (!enter(monitor))
        return;
    if (!has_same_outputs) {
        memset(monitor->status.outputs, 0, sizeof monitor->status.outputs);
        memset(monitor->histories, 0, sizeof monitor->histories);
    }
    for (int i = FL_THE_INPUT; i < FL_MAX_OUTPUTS; i++) {
        condition_of(monitor, i)->state = FL_CONNECTING;
        condition_of(monitor, i)->reason.text[0] = '\0';
    }
    memset(monitor->stage_seconds, 0, sizeof monitor->stage_seconds);
    memset(monitor->latencies, 0, sizeof monitor->latencies);
    monitor->filter_problem.text[0] = '\0';
    leave(monitor);
}

static bool is_news(history *h, const char *reason)
{
    uint64_t hash = 0;
    for (; *reason; reason++)
        hash = 31 * hash + (unsigned char)*reason;
    for (int i = 0; i < h->logged_count; i++)
        if (h->logged[i] == hash)
            return false;
    if (h->logged_count == REMEMBERED_FAULTS)
        return false;
    h->logged[h->logged_count++] = hash;
    return true;
}

bool fl_monitor_set_state(fl_monitor *monitor, int output, fl_state state, const char *text)
{
    if (!enter(monitor))
        return false;
    fl_condition *condition = condition_of(monitor, output);
    history *h = &monitor->histories[1 + output];
    const bool has_changed = condition->state != state;
    const bool logs = text && (state == FL_LIVE ? has_changed : state == FL_OFFLINE && is_news(h, text));
    condition->state = state;
    fl_error_set(&condition->reason, "%s", text && state != FL_LIVE ? text : "");
    if (state == FL_LIVE && has_changed) {
        condition->reconnects += h->was_live;
        *h = (history){ .was_live = true };
    }
    leave(monitor);
    if (logs)
        fl_log(state == FL_OFFLINE ? FL_LOG_WARNING : FL_LOG_INFO, monitor->name, "%s%s", text,
               state == FL_OFFLINE ? " (will keep trying)" : "");
    return has_changed;
}

void fl_monitor_set_filter_problem(fl_monitor *monitor, const char *reason, bool blocks)
{
    if (!enter(monitor))
        return;
    fl_error_set(&monitor->filter_problem, "%s", reason ? reason : "");
    monitor->is_blocked = blocks;
    leave(monitor);
}

void fl_monitor_describe_input(fl_monitor *monitor, const char *backend, const char *decoder,
                               const fl_format *format)
{
    if (!enter(monitor))
        return;
    monitor->status.backend = backend;
    monitor->status.decoder = decoder;
    monitor->status.width = format->width;
    monitor->status.height = format->height;
    leave(monitor);
}

void fl_monitor_describe_output(fl_monitor *monitor, int output, const char *encoder)
{
    if (!enter(monitor))
        return;
    monitor->status.outputs[output].encoder = encoder;
    leave(monitor);
}

void fl_monitor_describe_filters(fl_monitor *monitor, const fl_pipeline_spec *spec)
{
    if (!enter(monitor))
        return;
    fl_pipeline_status *status = &monitor->status;
    for (int i = 0; i <= spec->filters.count; i++)
        status->filters[i] = i < spec->filters.count ? spec->filters.links[i].filter->name : NULL;
    status->detects_motion = fl_pipeline_has_filter(spec, "motion");
    status->has_motion = false;
    status->health = fl_pipeline_has_filter(spec, "health") ? "ok" : NULL;
    leave(monitor);
}

void fl_monitor_set_motion(fl_monitor *monitor, bool has_motion)
{
    if (!enter(monitor))
        return;
    monitor->status.has_motion = has_motion;
    leave(monitor);
}

void fl_monitor_set_health(fl_monitor *monitor, const char *health)
{
    if (!enter(monitor))
        return;
    monitor->status.health = health;
    leave(monitor);
}

void fl_monitor_count_frame(fl_monitor *monitor)
{
    if (!enter(monitor))
        return;
    const double now = fl_now(), seconds = now - monitor->rate_since;
    const bool has_paused = now - monitor->latest_frame > RATE_SECONDS && monitor->rate_frames > 0;
    monitor->status.frames_in++;
    monitor->latest_frame = now;
    monitor->rate_frames++;
    /* The first reading does not wait for a whole period. */
    if (!has_paused && monitor->rate_since > 0 &&
        (seconds >= RATE_SECONDS || (monitor->is_first_rate && seconds > 0.2)))
        monitor->status.fps = monitor->rate_frames / seconds;
    if (has_paused || seconds >= RATE_SECONDS) {
        monitor->is_first_rate = has_paused || monitor->rate_since == 0;
        monitor->rate_since = now;
        monitor->rate_frames = 0;
    }
    leave(monitor);
}

void fl_monitor_count_drop(fl_monitor *monitor, int output)
{
    if (!enter(monitor))
        return;
    condition_of(monitor, output)->frames_dropped++;
    leave(monitor);
}

void fl_monitor_count_bytes(fl_monitor *monitor, int output, int bytes)
{
    if (!enter(monitor))
        return;
    monitor->status.outputs[output].bytes += bytes;
    leave(monitor);
}

static void smooth(double *mean, double value)
{
    *mean = *mean == 0 ? value : *mean + SMOOTHING * (value - *mean);
}

void fl_monitor_time_stage(fl_monitor *monitor, fl_stage stage, int index, double seconds)
{
    if (!enter(monitor))
        return;
    smooth(&monitor->stage_seconds[stage][index], seconds);
    leave(monitor);
}

void fl_monitor_time_readiness(fl_monitor *monitor, double seconds)
{
    if (!enter(monitor))
        return;
    fl_readiness *ready = &monitor->status.ready;
    ready->count++;
    ready->seconds += seconds;
    for (int i = 0; i < FL_READY_LIMITS; i++)
        ready->within[i] += seconds * 1e3 <= fl_ready_limits_ms[i];
    leave(monitor);
}

void fl_monitor_time_latency(fl_monitor *monitor, int branch, double seconds)
{
    if (!enter(monitor))
        return;
    smooth(&monitor->latencies[branch], seconds);
    leave(monitor);
}

void fl_monitor_busy(fl_monitor *monitor, fl_stage stage, int index, double allowance)
{
    if (monitor)
        monitor->busy_since[stage][index] = fl_now() + allowance;
}

void fl_monitor_idle(fl_monitor *monitor, fl_stage stage, int index)
{
    if (monitor)
        monitor->busy_since[stage][index] = 0;
}

const char *fl_monitor_find_stuck(fl_monitor *monitor, double seconds)
{
    const double now = fl_now();
    /* From the end, since a stuck stage holds up those before it. */
    for (int stage = FL_STAGE_COUNT - 1; monitor && stage >= 0; stage--) {
        for (int i = 0; i < FL_MAX_OUTPUTS; i++) {
            const double since = monitor->busy_since[stage][i];
            if (since > 0 && now - since > seconds)
                return fl_stage_names[stage];
        }
    }
    return NULL;
}
