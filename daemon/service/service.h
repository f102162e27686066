/* The set of running pipelines.
 * Threads: one drives it. Any may call the functions from fl_service_summarise on, as long as it exists. */
#pragma once

#include "service/bulletin.h"
#include "service/outcome.h"

typedef struct fl_service fl_service;

FL_MUST_USE fl_status fl_service_create(fl_service **out, fl_error *err);
/* After fl_service_stop. */
void fl_service_destroy(fl_service *service);

/* Takes the config's pipelines and share over, and starts, changes and stops what differs from before.
 * If memory runs out, nothing changes. */
FL_MUST_USE fl_status fl_service_apply(fl_service *service, fl_config *config, fl_error *err);
/* Counts a reload whose config could not be used. */
void fl_service_refuse(fl_service *service);
/* Looks after the pipelines for a moment. False once nothing is left to wait for, or the GPU is lost. */
bool fl_service_tend(fl_service *service);
/* Finishes every pipeline, and gives the exit status. If a live one is held up by something that cannot be
 * interrupted, this ends the process instead; its recordings play as they are. */
fl_exit fl_service_stop(fl_service *service, bool by_signal);

typedef struct {
    int pipelines, live;
    fl_shard shard; /* Known once a config is applied. */
    long reloads, reloads_refused;
    bool is_last_reload_refused, is_stopping;
    double started; /* Since 1970. */
} fl_service_summary;

fl_service_summary fl_service_summarise(fl_service *service);

typedef void fl_pipeline_visitor(void *context, const fl_pipeline_spec *spec,
                                 const fl_pipeline_status *status);
typedef void fl_remote_visitor(void *context, const fl_remote_pipeline *remote);

/* In the config's order. The service is locked meanwhile. */
void fl_service_visit(fl_service *service, fl_pipeline_visitor *visit, void *context);
/* And then other shards' pipelines, with no reload in between. */
void fl_service_visit_all(fl_service *service, fl_pipeline_visitor *visit, fl_remote_visitor *visit_remote,
                          void *context);
/* NULL if no enabled pipeline has that name. The caller releases it before the service is destroyed. */
fl_view *fl_service_hold_view(fl_service *service, const char *name, fl_condition *input);
/* The service owns it. */
fl_bulletin *fl_service_bulletin(fl_service *service);
/* Whether a stage has been busy with one frame for too long; `what` then says which. */
bool fl_service_is_stuck(fl_service *service, fl_error *what);
