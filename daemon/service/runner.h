/* One pipeline of a service, through its runs: it starts again after a change that filters alone cannot make,
 * and a live one also after a failure that may pass. Threads: the service's; each run has a thread of its
 * own. Any may use the monitor and the view. */
#pragma once

#include "base/thread.h"
#include "service/bulletin.h"
#include "service/outcome.h"

/* What a service's runners share. It outlives them. */
typedef struct {
    fl_backends backends;
    fl_views views;
    fl_bulletin *bulletin;
    int wake_fd; /* An eventfd, to which a run that ends writes. */
} fl_commons;

typedef struct {
    fl_shared_spec *spec; /* The newest. */
    fl_monitor *monitor;
    fl_view *view;
    bool is_retired; /* It is no longer in the config, and goes once its run has ended. */
    fl_exit result;

    /* The rest is private. */
    int wake_fd;
    double start_due; /* INFINITY if no run is to follow. */
    bool has_new_spec;
    fl_error failure; /* The one that was logged last. */
    fl_thread thread;
    fl_job job;
    atomic_int stop;
    _Atomic(fl_shared_spec *) newer_filters;
    fl_shared_spec *running;
    fl_event_log events;
    atomic_bool has_ended;
    fl_status status; /* These three are the run's until it has ended. */
    fl_stats stats;
    fl_error error;
} fl_runner;

/* Takes the hold on the spec over. NULL if memory ran out. */
fl_runner *fl_runner_create(fl_shared_spec *spec, fl_commons *commons);
/* When it is idle. */
void fl_runner_destroy(fl_runner *runner);

/* Takes the hold over. Returns what has changed. */
fl_spec_change fl_runner_update(fl_runner *runner, fl_shared_spec *spec);
/* No run follows. */
void fl_runner_stop(fl_runner *runner);
/* Reports a run that has ended, and starts one that is due. Returns whether a run has just failed. */
bool fl_runner_tend(fl_runner *runner);
/* Nothing runs, and nothing is to follow. */
bool fl_runner_is_idle(const fl_runner *runner);
