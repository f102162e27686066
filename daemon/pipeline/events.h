/* What filters find, as one line of JSON for each event, written at once so that a reader can follow.
 * Ownership: it borrows the spec. Threads: any; the runs of a folder share one. */
#pragma once

#include <jansson.h>
#include <pthread.h>
#include <stdio.h>

#include "config/spec.h"

typedef struct {
    const fl_pipeline_spec *spec;
    pthread_mutex_t lock;
    FILE *stream;
} fl_event_log;

void fl_event_log_init(fl_event_log *log, const fl_pipeline_spec *spec);
void fl_event_log_close(fl_event_log *log);

/* Opens the file that the spec names, if that is not open yet. Until then, nothing is touched. */
FL_MUST_USE fl_status fl_event_log_begin(fl_event_log *log, fl_error *err);

typedef struct {
    const char *input;
    int64_t frame; /* FL_UNSET for an event that belongs to none. */
    double seconds;
} fl_moment;

/* NULL if memory ran out. */
json_t *fl_event_describe(const fl_pipeline_spec *spec, fl_moment moment, const fl_finding *finding);

/* Begins the log if need be. NULL counts as running out of memory. */
FL_MUST_USE fl_status fl_event_log_write(fl_event_log *log, json_t *event, fl_error *err);
