#include "service/service.h"

#include <stdlib.h>

#include "base/log.h"
#include "pipeline/thread.h"

typedef struct {
    const fl_pipeline_spec *spec;
    fl_job job;
    fl_event_log events;
    fl_thread thread;
    fl_exit result;
} runner;

fl_exit fl_exit_for(fl_status status)
{
    return status == FL_OK || status == FL_END ? FL_EXIT_DONE
           : status == FL_ERR_USAGE            ? FL_EXIT_USAGE
                                               : FL_EXIT_FAILED;
}

fl_exit fl_service_report(const fl_pipeline_spec *spec, fl_status status, const fl_stats *stats,
                          const fl_error *err)
{
    if (status == FL_END)
        fl_log(FL_LOG_WARNING, spec->name, "stopped before the first frame, so nothing was written");
    else if (status != FL_OK)
        fl_log(FL_LOG_ERROR, spec->name, "%s", err->text);
    if (status != FL_OK)
        return fl_exit_for(status);

    fl_stats_log(stats, spec->name);
    fl_error unwritten;
    if (spec->stats &&
        fl_stats_write(stats, spec->stats, spec->outputs[0].makes_folders, &unwritten) != FL_OK) {
        fl_log(FL_LOG_ERROR, spec->name, "%s", unwritten.text);
        return FL_EXIT_FAILED;
    }
    if (stats->damage.text[0])
        fl_log(FL_LOG_ERROR, spec->name, "%s", stats->damage.text);
    return stats->damage.text[0] ? FL_EXIT_DAMAGED : FL_EXIT_DONE;
}

static void *run_one(void *argument)
{
    runner *r = argument;
    fl_stats stats;
    fl_error err;
    fl_event_log_init(&r->events, r->spec);
    r->result = fl_service_report(r->spec, fl_pipeline_run(r->spec, &r->job, &stats, &err), &stats, &err);
    fl_event_log_close(&r->events);
    return NULL;
}

/* "Wrong usage" promises that nothing was touched, which holds only if every pipeline ended that way. */
static fl_exit combine(fl_exit a, fl_exit b)
{
    if (a == b)
        return a;
    const bool either_failed =
        a == FL_EXIT_FAILED || a == FL_EXIT_USAGE || b == FL_EXIT_FAILED || b == FL_EXIT_USAGE;
    return either_failed ? FL_EXIT_FAILED : FL_EXIT_DAMAGED;
}

fl_exit fl_service_run(const fl_config *config, const atomic_int *stop)
{
    runner *runners = calloc(config->pipeline_count, sizeof *runners);
    if (!runners) {
        fl_log(FL_LOG_ERROR, NULL, "out of memory");
        return FL_EXIT_FAILED;
    }
    fl_backends backends = FL_BACKENDS_INIT;
    int count = 0;
    for (int i = 0; i < config->pipeline_count; i++) {
        if (!config->pipelines[i].enabled)
            continue;
        runner *r = &runners[count++];
        *r = (runner){ &config->pipelines[i],
                       { &backends, stop, .events = &r->events },
                       .result = FL_EXIT_FAILED };
        fl_error err;
        if (fl_thread_start(&r->thread, "fl-decode", run_one, r, &err) != FL_OK)
            fl_log(FL_LOG_ERROR, r->spec->name, "%s", err.text);
    }
    if (count == 0)
        fl_log(FL_LOG_WARNING, NULL, "no pipeline is enabled");

    fl_exit result = FL_EXIT_DONE;
    for (int i = 0; i < count; i++) {
        fl_thread_join(&runners[i].thread);
        result = i == 0 ? runners[i].result : combine(result, runners[i].result);
    }
    fl_backends_close(&backends);
    free(runners);
    return result;
}
