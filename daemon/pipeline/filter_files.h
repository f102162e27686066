/* Loads the files that filters name, such as masks and fonts, before anything runs.
 * Threads: any, while nothing else uses the spec. */
#pragma once

#include "config/spec.h"

/* For the pipeline's chain and each output's. Relative paths start beside `config_path`, which is NULL on the
 * command line. A missing or bad file is FL_ERR_USAGE. */
FL_MUST_USE fl_status fl_load_filter_files(fl_pipeline_spec *spec, const char *config_path, fl_error *err);

/* For a chain from the command line that belongs to no pipeline. */
FL_MUST_USE fl_status fl_load_chain_files(fl_chain *chain, const char *name, fl_error *err);
