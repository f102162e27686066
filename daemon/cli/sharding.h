/* --shard, for the commands that read a config. Threads: the main thread. */
#pragma once

#include "pipeline/validate.h"

typedef struct {
    char *shard;
} fl_shard_flags;
extern const fl_option fl_shard_keys[];

/* Without the flag, the count is 0. */
FL_MUST_USE fl_status fl_shard_from_flags(fl_shard *shard, const fl_shard_flags *flags, fl_error *err);

/* Validates all of a config, logs its problems, and keeps the shard's pipelines. On success or not,
 * fl_config_free follows. */
FL_MUST_USE fl_status fl_read_shard(fl_config *config, const char *path, fl_shard shard, fl_purpose purpose);
