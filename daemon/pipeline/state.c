#include "pipeline/state.h"

#include "base/log.h"

bool fl_pipeline_check(fl_pipeline *pipeline, fl_status status, const fl_error *err)
{
    if (status != FL_OK && !atomic_exchange(&pipeline->failed, true)) {
        pipeline->status = status;
        pipeline->error = *err;
    }
    return !pipeline->failed;
}

void fl_pipeline_drop(fl_pipeline *pipeline, fl_frame *frame)
{
    if (!frame->is_card) {
        pipeline->frames_dropped++;
        fl_monitor_count_drop(pipeline->monitor, FL_THE_INPUT);
    }
    fl_frame_free(frame);
}

/* A full disk must not take a camera's streams down. */
void fl_pipeline_report(fl_pipeline *pipeline, fl_moment moment, const fl_finding *finding)
{
    if (!pipeline->spec->events || pipeline->job->only_plans)
        return;
    fl_error err;
    fl_status status = fl_event_log_begin(pipeline->job->events, &err);
    if (status == FL_OK)
        status = fl_event_log_write(pipeline->job->events, moment, finding, &err);
    if (!pipeline->is_live)
        fl_pipeline_check(pipeline, status, &err);
    else if (!atomic_exchange(&pipeline->has_lost_events, status != FL_OK) && status != FL_OK)
        fl_log(FL_LOG_WARNING, pipeline->spec->name, "events are being lost: %s", err.text);
}

static void report_finding(void *pipeline, const fl_finding *finding)
{
    fl_pipeline_report(pipeline, ((fl_pipeline *)pipeline)->latest, finding);
}

fl_listener fl_pipeline_listener(fl_pipeline *pipeline)
{
    return (fl_listener){ report_finding, pipeline };
}
