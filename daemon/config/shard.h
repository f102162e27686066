/* Shares one config's pipelines out among daemons that never talk to each other. Threads: any.
 * Every release must place a name as all earlier ones did, or a rolling update would run some cameras twice
 * and others not at all. docs/fleet.md states the rule. */
#pragma once

#include "config/spec.h"

/* Reads "I/N". The error goes on from the option's name. */
FL_MUST_USE fl_status fl_shard_parse(fl_shard *shard, const char *text, fl_error *err);

/* Leaves only that shard's pipelines in a valid config, and fills its `share` in. */
FL_MUST_USE fl_status fl_config_keep_shard(fl_config *config, fl_shard shard, fl_error *err);
