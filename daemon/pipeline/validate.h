/* Finds what is wrong with pipelines before any of them touches a file. Threads: any. */
#pragma once

#include "config/spec.h"

/* Logs each problem, and returns FL_OK, or FL_ERR_USAGE if any is the request's fault, or else FL_ERR_IO.
 * Unless `about_to_run`, what is on disk may still change, so an existing output is only a warning. */
FL_MUST_USE fl_status fl_validate_pipelines(const fl_pipeline_spec *specs, int count, bool about_to_run);
