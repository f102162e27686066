/* How a pipeline is doing: its threads tell, and anyone may ask. It logs changes of state, and a lasting
 * fault only once. Counts go on when the pipeline starts again. Ownership: it outlives the runs that it
 * watches. Threads: any. Every call takes NULL too, and then does nothing. */
#pragma once

#include "pipeline/stats.h"

typedef enum { FL_CONNECTING, FL_LIVE, FL_OFFLINE, FL_FAILED, FL_DONE, FL_STATE_COUNT } fl_state;

extern const char *const fl_state_names[FL_STATE_COUNT];

/* Of the input, or of one output. */
typedef struct {
    fl_state state;
    fl_error reason;
    int64_t reconnects, frames_dropped;
} fl_condition;

enum { FL_READY_LIMITS = 7 };
extern const int fl_ready_limits_ms[FL_READY_LIMITS];

/* How long frames have taken from the decoder until they were ready to encode. */
typedef struct {
    int64_t count, within[FL_READY_LIMITS];
    double seconds;
} fl_readiness;

typedef struct {
    fl_condition input; /* Its drops are all those before an encoder. */
    int64_t frames_in;
    double fps, latency_seconds, stage_seconds[FL_STAGE_COUNT];
    fl_readiness ready;
    const char *backend, *decoder; /* NULL until known, like an encoder. */
    int width, height;
    const char *filters[FL_MAX_LINKS + 1]; /* The names of those in the trunk that is in force; then NULL. */
    bool detects_motion, has_motion;
    const char *health; /* What the health filter said last; NULL without one. */
    int viewers;        /* These two are the view's, which the service adds. */
    int64_t frames_viewed;
    struct {
        fl_condition condition;
        const char *encoder;
        int64_t bytes;
    } outputs[FL_MAX_OUTPUTS];
} fl_pipeline_status;

typedef struct fl_monitor fl_monitor;

enum { FL_THE_INPUT = -1 }; /* In place of an output's index. */

/* NULL if memory ran out. */
fl_monitor *fl_monitor_create(const char *name);
void fl_monitor_destroy(fl_monitor *monitor);
void fl_monitor_read(fl_monitor *monitor, fl_pipeline_status *status);

/* Every state goes back to connecting. Unless they are the same outputs, their counts start anew. */
void fl_monitor_begin_run(fl_monitor *monitor, bool has_same_outputs);
/* `text` is the reason; for FL_LIVE it is what to log, if anything. A failure is the caller's to log. Returns
 * whether the state has changed. */
bool fl_monitor_set_state(fl_monitor *monitor, int output, fl_state state, const char *text);
/* Why the filters are not those that were asked for, or NULL. If they block the picture, the state is failed.
 */
void fl_monitor_set_filter_problem(fl_monitor *monitor, const char *reason, bool blocks);

void fl_monitor_describe_input(fl_monitor *monitor, const char *backend, const char *decoder,
                               const fl_format *format);
void fl_monitor_describe_output(fl_monitor *monitor, int output, const char *encoder);
/* The spec whose filters are in force. They have found nothing so far, or have forgotten it. */
void fl_monitor_describe_filters(fl_monitor *monitor, const fl_pipeline_spec *spec);
void fl_monitor_set_motion(fl_monitor *monitor, bool has_motion);
/* The text lasts for ever. */
void fl_monitor_set_health(fl_monitor *monitor, const char *health);
void fl_monitor_count_frame(fl_monitor *monitor);
void fl_monitor_count_drop(fl_monitor *monitor, int output);
void fl_monitor_count_bytes(fl_monitor *monitor, int output, int bytes);

/* A worker is a thread of a stage: `index` tells its encoders or writers apart. The slowest one counts. */
void fl_monitor_time_stage(fl_monitor *monitor, fl_stage stage, int index, double seconds);
void fl_monitor_time_readiness(fl_monitor *monitor, double seconds);
void fl_monitor_time_latency(fl_monitor *monitor, int branch, double seconds);
/* The worker has begun something that may wait `allowance` seconds for the outside world; and has ended it.
 */
void fl_monitor_busy(fl_monitor *monitor, fl_stage stage, int index, double allowance);
void fl_monitor_idle(fl_monitor *monitor, fl_stage stage, int index);
/* The name of a stage that has been busy with one thing for that long, or NULL. */
const char *fl_monitor_find_stuck(fl_monitor *monitor, double seconds);
