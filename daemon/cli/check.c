#include "base/log.h"
#include "cli/command.h"
#include "config/load.h"
#include "pipeline/filter_files.h"
#include "pipeline/validate.h"

static void print_pipeline(const fl_pipeline_spec *spec)
{
    fl_error line;
    fl_error_set(&line, "%s%s: %s ->", spec->name, spec->enabled ? "" : " (not enabled)", spec->input.url);
    for (int i = 0; i < spec->filters.count; i++)
        fl_error_append(&line, " %s ->", spec->filters.links[i].filter->name);
    for (int i = 0; i < spec->output_count; i++)
        fl_error_append(&line, "%s %s", i ? "," : "", spec->outputs[i].url);
    char printable[sizeof line.text];
    fl_make_printable(printable, sizeof printable, line.text);
    printf("  %s\n", printable);
}

static int run(const fl_command *command, char **words)
{
    fl_arguments arguments;
    if (!fl_arguments_read(&arguments, command, words, (fl_binding[]){ { 0 } }))
        return arguments.exit_status;

    fl_config config;
    int problems = fl_config_load(&config, arguments.operands[0]);
    problems += fl_load_config_filter_files(&config, arguments.operands[0]);
    const bool is_valid =
        fl_validate_pipelines(config.pipelines, config.pipeline_count, false) == FL_OK && !problems;
    if (is_valid && fl_log_enabled(FL_LOG_INFO)) {
        printf("The config is valid:\n");
        for (int i = 0; i < config.pipeline_count; i++)
            print_pipeline(&config.pipelines[i]);
    }
    fl_config_free(&config);
    return is_valid ? FL_EXIT_DONE : FL_EXIT_USAGE;
}

const fl_command fl_command_check = {
    .name = "check",
    .operands = "CONFIG",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Report every mistake in a config, with its file and line",
    .details = "Nothing is opened or written. Exit status: 0 valid; 2 not.\n",
    .run = run,
};
