#include "cli/command.h"

#include "base/log.h"
#include "pipeline/json.h"

const fl_option fl_listing_flags[] = {
    { FL_OPTION_SWITCH(fl_listing, json), .flag = "json", .help = "Print JSON" },
    { 0 },
};

const fl_option fl_chain_keys[] = {
    { FL_OPTION_LIST(fl_chain_flags, filters), .flag = "filters", .letter = 'f', .value_name = "CHAIN",
      .help =
          "Filters in order, as name=key=value:key=value,name; repeatable. 'framelathe filters' lists them" },
    { 0 },
};

fl_status fl_chain_from_flags(fl_chain *chain, const fl_chain_flags *flags, fl_error *err)
{
    for (int i = 0; i < flags->filters.count; i++)
        FL_TRY(fl_chain_parse(chain, flags->filters.items[i], err));
    return FL_OK;
}

int fl_exit_with(fl_status status, const fl_error *err)
{
    if (status != FL_OK)
        fl_log(FL_LOG_ERROR, NULL, "%s", err->text);
    return (int)fl_exit_for(status);
}

int fl_print_json(json_t *value)
{
    fl_error err;
    return fl_exit_with(fl_json_write_line(stdout, value, &err), &err);
}
