/* Runs pipelines to their end, and tells the user how each went.
 * Threads: any; fl_service_run starts one more for each pipeline. */
#pragma once

#include "pipeline/pipeline.h"

/* The process's exit statuses. */
typedef enum { FL_EXIT_DONE, FL_EXIT_FAILED, FL_EXIT_USAGE, FL_EXIT_DAMAGED } fl_exit;

fl_exit fl_exit_for(fl_status status);

/* Logs how a run ended, and writes its stats if they were asked for. */
fl_exit fl_service_report(const fl_pipeline_spec *spec, fl_status status, const fl_stats *stats,
                          const fl_error *err);

/* All enabled pipelines at once. One that fails does not stop the others. */
fl_exit fl_service_run(const fl_config *config, const atomic_int *stop);
