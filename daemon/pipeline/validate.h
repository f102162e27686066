/* Finds what is wrong with pipelines before any of them touches a file. Threads: any. */
#pragma once

#include "config/spec.h"

/* What is on disk is an error only before a run. A check warns of it, since it may still change; and at a
 * reload it may be the running pipelines' own work. */
typedef enum { FL_TO_RUN, FL_TO_CHECK, FL_TO_RELOAD } fl_purpose;

/* Logs each problem, and returns FL_OK, or the first that holds of: FL_ERR_MEMORY, FL_ERR_USAGE if any is the
 * request's fault, FL_ERR_IO. */
FL_MUST_USE fl_status fl_validate_pipelines(const fl_pipeline_spec *specs, int count, fl_purpose purpose);
/* Reads a config and the files that it names, and does the same. On success or not, fl_config_free follows.
 */
FL_MUST_USE fl_status fl_read_valid_config(fl_config *config, const char *path, fl_purpose purpose);
