#include "base/log.h"
#include "cli/command.h"
#include "config/load.h"
#include "pipeline/filter_files.h"
#include "pipeline/validate.h"
#include "service/signals.h"

static int run(const fl_command *command, char **words)
{
    fl_arguments arguments;
    if (!fl_arguments_read(&arguments, command, words, (fl_binding[]){ { 0 } }))
        return arguments.exit_status;

    const atomic_int *stop = fl_signals_install();
    fl_config config;
    int problems = fl_config_load(&config, arguments.operands[0]);
    problems += fl_load_config_filter_files(&config, arguments.operands[0]);
    const fl_status valid = fl_validate_pipelines(config.pipelines, config.pipeline_count, true);
    if (!arguments.sets_log_level)
        fl_log_set_level((fl_log_level)config.log_level);
    const fl_exit result = problems         ? FL_EXIT_USAGE
                           : valid != FL_OK ? fl_exit_for(valid)
                                            : fl_service_run(&config, stop);
    fl_config_free(&config);
    return (int)result;
}

const fl_command fl_command_run = {
    .name = "run",
    .operands = "CONFIG",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Run every pipeline of a config, until all end or a signal comes",
    .details = "A config, in libconfig's syntax:\n"
               "  pipelines = (\n"
               "    { name = \"clip\"; input = \"in.mp4\"; filters = \"gaussian=2\";\n"
               "      outputs = ( \"out.mp4\", { url = \"gray.mkv\"; filters = \"gray\"; } ); }\n"
               "  );\n"
               "Relative paths start at the config's folder. SIGTERM and Ctrl-C finish playable files.\n",
    .run = run,
};
