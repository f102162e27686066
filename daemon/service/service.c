#include "service/service.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "service/runner.h"
#include "service/systemd.h"

enum { TEND_MS = 50 };
#ifdef __SANITIZE_THREAD__ /* Its slowed stages would be given up on, and their shutdown go unchecked. */
static const double STOP_SECONDS = 23;
#else
static const double STOP_SECONDS = 2.3;
#endif

struct fl_service {
    fl_commons commons;
    double stuck_seconds;
    bool has_config, has_lost_gpu;
    pthread_mutex_t lock; /* The driving thread changes the rest only under it. */
    fl_runner **runners;  /* The config's, in its order, and then the retired. */
    int count;
    fl_share share;
    fl_service_summary summary;
};

fl_status fl_service_create(fl_service **out, fl_error *err)
{
    fl_service *s = malloc(sizeof *s);
    if (!s)
        return fl_fail_memory(err);
    *s = (fl_service){ { FL_BACKENDS_INIT,
                         { PTHREAD_MUTEX_INITIALIZER },
                         .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) },
                       fl_systemd_stuck_seconds(),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .summary.started = fl_wall_now() };
    if (s->commons.wake_fd < 0) {
        free(s);
        return fl_fail(err, FL_ERR_IO, "cannot make an eventfd: %m; raise the limit on open files");
    }
    s->commons.bulletin = fl_bulletin_create();
    if (!s->commons.bulletin) {
        fl_service_destroy(s);
        return fl_fail_memory(err);
    }
    *out = s;
    return FL_OK;
}

void fl_service_destroy(fl_service *s)
{
    for (int i = 0; i < s->count; i++)
        fl_runner_destroy(s->runners[i]);
    free(s->runners);
    free(s->share.elsewhere);
    fl_bulletin_destroy(s->commons.bulletin);
    fl_backends_close(&s->commons.backends);
    close(s->commons.wake_fd);
    pthread_mutex_destroy(&s->lock);
    free(s);
}

typedef struct {
    int added, removed, changes[FL_SPEC_OTHER + 1];
} tally;

/* One enabled pipeline of a new config. */
typedef struct {
    fl_shared_spec *spec; /* For the runner that has its name already, */
    fl_runner *added;     /* or else a new one, which has the spec. */
} arrival;

static fl_runner **find_runner(fl_service *s, const char *name)
{
    for (int i = 0; i < s->count; i++)
        if (s->runners[i] && strcmp(s->runners[i]->spec->spec.name, name) == 0)
            return &s->runners[i];
    return NULL;
}

/* All that can fail, so that a config is applied whole or not at all. Returns how many arrive, or FL_UNSET.
 */
static int prepare_arrivals(fl_service *s, fl_config *config, arrival *arrivals)
{
    int count = 0;
    bool is_whole = true;
    for (int i = 0; is_whole && i < config->pipeline_count; i++) {
        if (!config->pipelines[i].enabled)
            continue;
        arrival a = { fl_spec_share(&config->pipelines[i]) };
        if (a.spec && !find_runner(s, a.spec->spec.name))
            a = (arrival){ .added = fl_runner_create(a.spec, &s->commons) };
        arrivals[count++] = a;
        is_whole = a.spec || a.added;
    }
    for (int i = 0; !is_whole && i < count; i++) {
        fl_spec_release(arrivals[i].spec);
        if (arrivals[i].added)
            fl_runner_destroy(arrivals[i].added);
    }
    return is_whole ? count : FL_UNSET;
}

/* Takes it out of the service's list, if it is there. */
static fl_runner *runner_for(fl_service *s, arrival a, tally *t)
{
    if (a.added) {
        t->added++;
        return a.added;
    }
    fl_runner **place = find_runner(s, a.spec->spec.name), *runner = *place;
    *place = NULL;
    t->changes[fl_runner_update(runner, a.spec)]++;
    return runner;
}

static void log_applied(const fl_service *s, const tally *t)
{
    if (s->has_config)
        fl_log(FL_LOG_INFO, NULL,
               "reloaded: %d untouched, %d with new filters, %d restarted, %d added, %d removed",
               t->changes[FL_SPEC_SAME], t->changes[FL_SPEC_OTHER_FILTERS], t->changes[FL_SPEC_OTHER],
               t->added, t->removed);
    if (s->share.shard.count > 0)
        fl_log(FL_LOG_INFO, NULL, "shard %d/%d runs %d of the config's %d pipelines", s->share.shard.index,
               s->share.shard.count, s->summary.pipelines, s->share.total);
    else if (s->summary.pipelines == 0)
        fl_log(FL_LOG_WARNING, NULL, "no pipeline is enabled");
}

fl_status fl_service_apply(fl_service *s, fl_config *config, fl_error *err)
{
    arrival arrivals[FL_MAX_PIPELINES];
    fl_runner **runners = calloc(s->count + config->pipeline_count, sizeof(fl_runner *));
    int count = runners ? prepare_arrivals(s, config, arrivals) : FL_UNSET;
    if (count == FL_UNSET) {
        free(runners);
        return fl_fail_memory(err);
    }
    tally t = { 0 };
    pthread_mutex_lock(&s->lock);
    for (int i = 0; i < count; i++)
        runners[i] = runner_for(s, arrivals[i], &t);
    s->summary.pipelines = count;
    for (int i = 0; i < s->count; i++) {
        if (!s->runners[i])
            continue;
        t.removed += !s->runners[i]->is_retired;
        s->runners[i]->is_retired = true;
        fl_runner_stop(runners[count++] = s->runners[i]);
    }
    free(s->runners);
    s->runners = runners;
    s->count = count;
    free(s->share.elsewhere);
    s->share = config->share;
    config->share.elsewhere = NULL;
    s->summary.shard = s->share.shard;
    s->summary.reloads += s->has_config;
    s->summary.is_last_reload_refused = false;
    pthread_mutex_unlock(&s->lock);

    log_applied(s, &t);
    s->has_config = true;
    return FL_OK;
}

void fl_service_refuse(fl_service *s)
{
    fl_log(FL_LOG_ERROR, NULL, "the new config is refused, and the old one stays in force");
    pthread_mutex_lock(&s->lock);
    s->summary.reloads_refused++;
    s->summary.is_last_reload_refused = true;
    pthread_mutex_unlock(&s->lock);
}

/* Returns how many are not idle. */
static int tend_runners(fl_service *s)
{
    int busy = 0;
    for (int i = s->count - 1; i >= 0; i--) {
        fl_runner *runner = s->runners[i];
        fl_error err;
        if (fl_runner_tend(runner) && !s->has_lost_gpu &&
            fl_backends_check(&s->commons.backends, &err) != FL_OK) {
            fl_log(FL_LOG_ERROR, NULL, "the GPU is lost to this process, which therefore ends: %s", err.text);
            s->has_lost_gpu = true;
        }
        busy += !fl_runner_is_idle(runner);
        if (runner->is_retired && fl_runner_is_idle(runner)) {
            pthread_mutex_lock(&s->lock);
            s->runners[i] = s->runners[--s->count];
            pthread_mutex_unlock(&s->lock);
            fl_runner_destroy(runner);
        }
    }
    return busy;
}

static void wait_a_moment(const fl_service *s)
{
    eventfd_t unused;
    if (poll(&(struct pollfd){ s->commons.wake_fd, POLLIN }, 1, TEND_MS) > 0)
        eventfd_read(s->commons.wake_fd, &unused);
}

bool fl_service_tend(fl_service *s)
{
    /* A reload that switches every pipeline off may be followed by one that switches some on. And a scheduler
     * would only start an idle shard again. */
    const bool awaits_config = (s->summary.pipelines == 0 && s->summary.reloads > 0) || s->share.idles;
    if ((tend_runners(s) == 0 && !awaits_config) || s->has_lost_gpu)
        return false;
    wait_a_moment(s);
    return true;
}

static fl_exit result_of(const fl_service *s, bool by_signal)
{
    fl_exit result = FL_EXIT_DONE;
    for (int i = 0; i < s->summary.pipelines; i++) {
        const fl_runner *runner = s->runners[i];
        const fl_exit own =
            by_signal && fl_pipeline_is_live(&runner->spec->spec) ? FL_EXIT_DONE : runner->result;
        result = i == 0 ? own : fl_exits_combine(result, own);
    }
    return s->has_lost_gpu ? FL_EXIT_FAILED : result;
}

/* What is then left is giving memory back, which takes the driver seconds for a hundred cameras. */
static bool has_finished_outputs(const fl_runner *runner)
{
    fl_pipeline_status status;
    fl_monitor_read(runner->monitor, &status);
    for (int i = 0; i < runner->spec->spec.output_count; i++)
        if (status.outputs[i].condition.state != FL_DONE)
            return false;
    return true;
}

static void abandon_live_pipelines(const fl_service *s, bool by_signal)
{
    for (int i = 0; i < s->count; i++)
        if (!fl_runner_is_idle(s->runners[i]) && !fl_pipeline_is_live(&s->runners[i]->spec->spec))
            return;
    for (int i = 0; i < s->count; i++)
        if (!fl_runner_is_idle(s->runners[i]) && !has_finished_outputs(s->runners[i]))
            fl_log(FL_LOG_WARNING, s->runners[i]->spec->spec.name,
                   "it has not stopped in time, and is left as it is");
    _exit(result_of(s, by_signal));
}

fl_exit fl_service_stop(fl_service *s, bool by_signal)
{
    const double deadline = fl_now() + STOP_SECONDS;
    pthread_mutex_lock(&s->lock);
    s->summary.is_stopping = true;
    pthread_mutex_unlock(&s->lock);
    for (int i = 0; i < s->count; i++) {
        /* What failed earlier has been said, and is no reason to call a requested stop a failure. */
        if (by_signal)
            s->runners[i]->result = FL_EXIT_DONE;
        fl_runner_stop(s->runners[i]);
    }
    while (tend_runners(s) > 0) {
        if (fl_now() > deadline)
            abandon_live_pipelines(s, by_signal);
        wait_a_moment(s);
    }
    return result_of(s, by_signal);
}

void fl_service_visit_all(fl_service *s, fl_pipeline_visitor *visit, fl_remote_visitor *visit_remote,
                          void *context)
{
    pthread_mutex_lock(&s->lock);
    for (int i = 0; i < s->summary.pipelines; i++) {
        fl_pipeline_status status;
        fl_monitor_read(s->runners[i]->monitor, &status);
        status.viewers = fl_view_count_viewers(s->runners[i]->view, 0);
        status.frames_viewed = fl_view_frames_shown(s->runners[i]->view);
        visit(context, &s->runners[i]->spec->spec, &status);
    }
    for (int i = 0; visit_remote && i < s->share.elsewhere_count; i++)
        visit_remote(context, &s->share.elsewhere[i]);
    pthread_mutex_unlock(&s->lock);
}

void fl_service_visit(fl_service *s, fl_pipeline_visitor *visit, void *context)
{
    fl_service_visit_all(s, visit, NULL, context);
}

static void count_live(void *count, const fl_pipeline_spec *spec, const fl_pipeline_status *status)
{
    (void)spec;
    *(int *)count += status->input.state == FL_LIVE;
}

fl_service_summary fl_service_summarise(fl_service *s)
{
    pthread_mutex_lock(&s->lock);
    fl_service_summary summary = s->summary;
    pthread_mutex_unlock(&s->lock);
    fl_service_visit(s, count_live, &summary.live);
    return summary;
}

fl_view *fl_service_hold_view(fl_service *s, const char *name, fl_condition *input)
{
    fl_view *view = NULL;
    pthread_mutex_lock(&s->lock);
    for (int i = 0; !view && i < s->summary.pipelines; i++) {
        if (strcmp(s->runners[i]->spec->spec.name, name) != 0)
            continue;
        fl_pipeline_status status;
        fl_monitor_read(s->runners[i]->monitor, &status);
        *input = status.input;
        view = fl_view_hold(s->runners[i]->view);
    }
    pthread_mutex_unlock(&s->lock);
    return view;
}

fl_bulletin *fl_service_bulletin(fl_service *s)
{
    return s->commons.bulletin;
}

bool fl_service_is_stuck(fl_service *s, fl_error *what)
{
    const char *stage = NULL;
    pthread_mutex_lock(&s->lock);
    for (int i = 0; !stage && i < s->count; i++) {
        stage = fl_monitor_find_stuck(s->runners[i]->monitor, s->stuck_seconds);
        if (stage)
            fl_error_set(what, "the %s stage of %s has been stuck for %g s", stage,
                         s->runners[i]->spec->spec.name, s->stuck_seconds);
    }
    pthread_mutex_unlock(&s->lock);
    return stage != NULL;
}
