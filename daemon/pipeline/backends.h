/* The process's back ends: each is opened when it is first wanted, and shared by all pipelines.
 * Ownership: the set owns them, and outlives every pipeline. Threads: any. */
#pragma once

#include <pthread.h>

#include "media/source.h"

enum { FL_MAX_GPUS = 64 };

typedef struct {
    pthread_mutex_t lock;
    fl_backend *cpu, *gpus[FL_MAX_GPUS];
    int gpus_dealt;
} fl_backends;

#define FL_BACKENDS_INIT                                                                                     \
    {                                                                                                        \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                                    \
    }

void fl_backends_close(fl_backends *backends);

/* Fails if a fault has ruined a GPU's context, which only a new process can mend. */
FL_MUST_USE fl_status fl_backends_check(fl_backends *backends, fl_error *err);

typedef struct {
    fl_backend *backend;
    fl_error reason; /* Why auto took the CPU; empty otherwise. */
} fl_backend_choice;

/* Roughly how long one core would take for what a GPU could do instead; INFINITY if the length is unknown. */
FL_MUST_USE fl_status fl_estimate_job_seconds(const fl_pipeline_spec *spec, const fl_source_info *source,
                                              double *seconds, fl_error *err);

/* `job_seconds` is that estimate. */
FL_MUST_USE fl_status fl_backends_choose(fl_backends *backends, const fl_pipeline_spec *spec,
                                         double job_seconds, fl_backend_choice *choice, fl_error *err);
