/* Tells what has happened: to the events file, to the monitor, and to whoever runs the job. */
#include "pipeline/state.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "pipeline/json.h"

/* A full disk must not take a camera's streams down. */
static void write_to_file(fl_pipeline *p, json_t *event)
{
    fl_error err;
    const fl_status status = fl_event_log_write(p->job->events, event, &err);
    if (!p->is_live)
        fl_pipeline_check(p, status, &err);
    else if (!atomic_exchange(&p->has_lost_events, status != FL_OK) && status != FL_OK)
        fl_log(FL_LOG_WARNING, p->spec->name, "events are being lost: %s", err.text);
}

static void tell(fl_pipeline *p, json_t *event)
{
    if (p->spec->events)
        write_to_file(p, event);
    if (p->job->on_event && event)
        p->job->on_event(p->job->context, event);
    json_decref(event);
}

void fl_pipeline_report(fl_pipeline *p, fl_moment moment, const fl_finding *finding)
{
    if ((p->spec->events || p->job->on_event) && !p->job->only_plans)
        tell(p, fl_event_describe(p->spec, moment, finding));
}

void fl_pipeline_report_clip(void *pipeline, const fl_clip *clip)
{
    fl_pipeline *p = pipeline;
    json_t *event = fl_event_describe(p->spec, (fl_moment){ p->spec->input.url, FL_UNSET, clip->start },
                                      &(fl_finding){ "clip" });
    /* Whoever is told does not know the daemon's folder. */
    char *whole_path = realpath(clip->path, NULL);
    fl_json_set(&event, "path", fl_json_text(whole_path ? whole_path : clip->path));
    fl_json_set(&event, "duration", json_real(clip->end - clip->start));
    free(whole_path);
    tell(p, event);
}

static void report_finding(void *pipeline, const fl_finding *finding)
{
    fl_pipeline *p = pipeline;
    p->movements_begun += strcmp(finding->type, "motion_start") == 0;
    p->movements_ended += strcmp(finding->type, "motion_end") == 0;
    fl_monitor_set_motion(p->monitor, p->movements_begun > p->movements_ended);
    if (strcmp(finding->type, "health") == 0)
        fl_monitor_set_health(p->monitor, finding->reason);
    fl_pipeline_report(p, p->latest, finding);
}

fl_listener fl_pipeline_listener(fl_pipeline *p)
{
    return (fl_listener){ report_finding, p };
}
