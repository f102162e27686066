/* Tells the user how a run went. Threads: any. */
#pragma once

#include "pipeline/pipeline.h"

/* The process's exit statuses. */
typedef enum { FL_EXIT_DONE, FL_EXIT_FAILED, FL_EXIT_USAGE, FL_EXIT_DAMAGED } fl_exit;

fl_exit fl_exit_for(fl_status status);
/* The status for two runs together. */
fl_exit fl_exits_combine(fl_exit a, fl_exit b);
/* Logs how a run ended, and writes its stats if they were asked for. */
fl_exit fl_report_run(const fl_pipeline_spec *spec, fl_status status, const fl_stats *stats,
                      const fl_error *err);
