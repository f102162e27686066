#include "cli/sharding.h"

#include "base/log.h"
#include "config/shard.h"

const fl_option fl_shard_keys[] = {
    { FL_OPTION_TEXT(fl_shard_flags, shard), .flag = "shard", .value_name = "I/N",
      .help =
          "Only the pipelines that fall to shard I of N, counted from 0. A mosaic stays with its sources" },
    { 0 },
};

fl_status fl_shard_from_flags(fl_shard *shard, const fl_shard_flags *flags, fl_error *err)
{
    *shard = (fl_shard){ 0 };
    const fl_status status = flags->shard ? fl_shard_parse(shard, flags->shard, err) : FL_OK;
    if (status != FL_OK)
        fl_error_prefix(err, "--shard");
    return status;
}

fl_status fl_read_shard(fl_config *config, const char *path, fl_shard shard, fl_purpose purpose)
{
    if (shard.count == 0)
        return fl_read_valid_config(config, path, purpose);
    /* As at a reload, what is on disk may be the work of pipelines that run already: other shards' here. */
    FL_TRY(fl_read_valid_config(config, path, FL_TO_RELOAD));
    fl_error err;
    const fl_status status = fl_config_keep_shard(config, shard, &err);
    if (status == FL_OK)
        return fl_validate_pipelines(config->pipelines, config->pipeline_count, purpose);
    fl_log(FL_LOG_ERROR, NULL, "%s", err.text);
    return status;
}
