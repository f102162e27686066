#include <string.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "pipeline/validate.h"
#include "service/signals.h"

typedef struct {
    fl_texts filters;
} own_flags;

static const fl_option own_keys[] = {
    { FL_OPTION_LIST(own_flags, filters), .flag = "filters", .letter = 'f', .value_name = "CHAIN",
      .help =
          "Filters in order, as name=key=value:key=value,name; repeatable. 'framelathe filters' lists them" },
    { 0 },
};

static fl_status complete_spec(fl_pipeline_spec *spec, const fl_arguments *arguments, const own_flags *own,
                               fl_error *err)
{
    spec->output_count = 1;
    spec->input.url = strdup(arguments->operands[0]);
    spec->outputs[0].url = strdup(arguments->operands[1]);
    if (!spec->input.url || !spec->outputs[0].url)
        return fl_fail_memory(err);
    for (int i = 0; i < own->filters.count; i++)
        FL_TRY(fl_chain_parse(&spec->filters, own->filters.items[i], err));
    return FL_OK;
}

static int convert(const fl_pipeline_spec *spec)
{
    const fl_status valid = fl_validate_pipelines(spec, 1, true);
    if (valid != FL_OK)
        return (int)fl_exit_for(valid);

    fl_backends backends = FL_BACKENDS_INIT;
    fl_progress_bar bar;
    fl_stats stats;
    fl_error err;
    const fl_job job = { .backends = &backends, .stop = fl_signals_install(), .progress = &bar.progress };
    fl_progress_bar_start(&bar, "frames");
    const fl_status status = fl_pipeline_run(spec, &job, &stats, &err);
    fl_progress_bar_stop(&bar);
    const int signal_number = *job.stop;
    if (signal_number && status == FL_OK)
        fl_log(FL_LOG_WARNING, NULL, "interrupted; the output ends early");
    const fl_exit result = fl_service_report(spec, status, &stats, &err);
    fl_backends_close(&backends);
    return signal_number && result != FL_EXIT_FAILED ? 128 + signal_number : (int)result;
}

static int run(const fl_command *command, char **words)
{
    own_flags own = { 0 };
    fl_pipeline_spec spec;
    fl_pipeline_spec_init(&spec);
    const fl_binding bindings[] = {
        { own_keys, &own },
        { fl_output_keys, &spec.outputs[0] },
        { fl_encoding_keys, &spec.outputs[0].encoding },
        { fl_input_keys, &spec.input },
        { fl_pipeline_keys, &spec },
        { fl_ring_keys, &spec.ring },
        { 0 },
    };
    fl_arguments arguments;
    if (fl_arguments_read(&arguments, command, words, bindings)) {
        fl_error err;
        const fl_status status = complete_spec(&spec, &arguments, &own, &err);
        arguments.exit_status = status == FL_OK ? convert(&spec) : fl_exit_with(status, &err);
    }
    fl_options_free(own_keys, &own);
    fl_pipeline_spec_free(&spec);
    return arguments.exit_status;
}

const fl_command fl_command_convert = {
    .name = "convert",
    .operands = "INPUT OUTPUT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Filter one video, picture or pipe",
    .details =
        "INPUT is a file or URL, - for standard input, frames/%04d.png, or the built-in scene:\n"
        "demo: or demo:size=1920x1080:fps=30:frames=300.\n"
        "OUTPUT is a file, - for standard output (y4m unless --format says otherwise), or null:.\n"
        "\n"
        "Examples:\n"
        "  framelathe convert in.mp4 out.mp4 -f gaussian=2,gray\n"
        "  framelathe convert photo.jpg soft.png -f gaussian=sigma=1.5\n"
        "  framelathe convert demo: - -f gray | ffplay -\n"
        "\n"
        "Exit status: 0 done; 1 failed; 2 wrong usage, nothing touched; 3 done, but the input was damaged.\n"
        "Ctrl-C finishes a playable file.\n",
    .run = run,
};
