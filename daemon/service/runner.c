#include "service/runner.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/log.h"

static const double RESTART_SECONDS = 2;

static void post(void *bulletin, const json_t *event)
{
    fl_bulletin_post(bulletin, event);
}

fl_runner *fl_runner_create(fl_shared_spec *spec, fl_commons *commons)
{
    fl_runner *r = calloc(1, sizeof *r);
    fl_monitor *monitor = r ? fl_monitor_create(spec->spec.name) : NULL;
    fl_view *view = monitor ? fl_views_hold(&commons->views, spec->spec.name) : NULL;
    if (!view) {
        fl_monitor_destroy(monitor);
        free(r);
        fl_spec_release(spec);
        return NULL;
    }
    r->spec = spec;
    r->monitor = monitor;
    r->view = view;
    r->wake_fd = commons->wake_fd;
    r->job = (fl_job){ &commons->backends,
                       &r->stop,
                       .events = &r->events,
                       .monitor = monitor,
                       .view = view,
                       .views = &commons->views,
                       .newer_filters = &r->newer_filters,
                       .waits_for_input = true,
                       .on_event = post,
                       .context = commons->bulletin };
    fl_monitor_describe_filters(monitor, &spec->spec);
    return r;
}

void fl_runner_destroy(fl_runner *r)
{
    fl_spec_release(r->newer_filters);
    fl_spec_release(r->spec);
    fl_monitor_destroy(r->monitor);
    fl_view_release(r->view);
    free(r);
}

bool fl_runner_is_idle(const fl_runner *r)
{
    return !r->running && isinf(r->start_due);
}

fl_spec_change fl_runner_update(fl_runner *r, fl_shared_spec *spec)
{
    fl_spec_change change = fl_pipeline_specs_compare(&r->spec->spec, &spec->spec);
    const bool has_failed =
        fl_runner_is_idle(r) && (r->result == FL_EXIT_FAILED || r->result == FL_EXIT_USAGE);
    if (r->is_retired || has_failed || (change == FL_SPEC_OTHER_FILTERS && !r->running))
        change = FL_SPEC_OTHER;
    fl_spec_release(r->spec);
    r->spec = spec;
    r->is_retired = false;
    if (change == FL_SPEC_OTHER_FILTERS)
        fl_spec_release(atomic_exchange(&r->newer_filters, fl_spec_hold(spec)));
    if (change == FL_SPEC_OTHER) {
        /* Half a file would stand in the way of the whole one that is to follow. */
        if (!r->stop)
            r->job.stop_discards = true;
        r->stop = true;
        r->start_due = 0;
        r->has_new_spec = true;
    }
    return change;
}

void fl_runner_stop(fl_runner *r)
{
    r->stop = true;
    r->start_due = INFINITY;
}

static void *run(void *argument)
{
    fl_runner *r = argument;
    fl_event_log_init(&r->events, &r->running->spec);
    r->status = fl_pipeline_run(&r->running->spec, &r->job, &r->stats, &r->error);
    fl_event_log_close(&r->events);
    malloc_trim(0); /* Or what it has freed between other pipelines' blocks would stay resident. */
    r->has_ended = true;
    eventfd_write(r->wake_fd, 1);
    return NULL;
}

static void start(fl_runner *r)
{
    fl_monitor_begin_run(r->monitor, !r->has_new_spec);
    fl_monitor_describe_filters(r->monitor, &r->spec->spec);
    fl_spec_release(atomic_exchange(&r->newer_filters, NULL));
    r->running = fl_spec_hold(r->spec);
    r->start_due = INFINITY;
    r->has_new_spec = r->job.stop_discards = false;
    r->stop = false;
    r->has_ended = false;
    const fl_status status = fl_thread_start(&r->thread, "fl-pipeline", run, r, &r->error);
    if (status != FL_OK) {
        r->status = status;
        r->has_ended = true;
    }
}

static bool may_pass(fl_runner *r)
{
    fl_pipeline_status status;
    fl_monitor_read(r->monitor, &status);
    return fl_pipeline_is_live(&r->running->spec) && !r->stop && !r->stats.has_lost_outputs &&
           (r->status == FL_ERR_MEMORY || status.frames_in > 0);
}

static bool end_run(fl_runner *r)
{
    const fl_pipeline_spec *spec = &r->running->spec;
    const bool has_failed = r->status != FL_OK && r->status != FL_END;
    if (has_failed && may_pass(r)) {
        if (strcmp(r->failure.text, r->error.text) != 0)
            fl_log(FL_LOG_ERROR, spec->name, "%s (will start again)", r->error.text);
        r->failure = r->error;
        r->start_due = fl_now() + RESTART_SECONDS;
    } else if (r->status != FL_END || !(r->has_new_spec || fl_pipeline_is_live(spec))) {
        r->result = fl_report_run(spec, r->status, &r->stats, &r->error);
    }
    fl_monitor_set_state(r->monitor, FL_THE_INPUT, has_failed ? FL_FAILED : FL_DONE,
                         has_failed ? r->error.text : NULL);
    fl_spec_release(r->running);
    r->running = NULL;
    return has_failed;
}

bool fl_runner_tend(fl_runner *r)
{
    bool has_failed = false;
    if (r->running && r->has_ended) {
        fl_thread_join(&r->thread);
        has_failed = end_run(r);
    }
    if (!r->running && fl_now() >= r->start_due)
        start(r);
    return has_failed;
}
