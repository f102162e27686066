/* Reads a config file. Threads: any; each call stands alone. */
#pragma once

#include "config/spec.h"

/* Logs every problem as "file:line: ...". Pipelines that had none are in `config` either way, so that they
 * can be checked further; fl_config_free follows. FL_ERR_USAGE, unless memory ran out. */
FL_MUST_USE fl_status fl_config_load(fl_config *config, const char *path);
