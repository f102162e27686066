/* Reads a config file. Threads: any; each call stands alone. */
#pragma once

#include "config/spec.h"

/* Logs every problem as "file:line: ...", and returns how many there were. Pipelines that had none are in
 * `config` either way, so that they can be checked further; fl_config_free follows. */
FL_MUST_USE int fl_config_load(fl_config *config, const char *path);
