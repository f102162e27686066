#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "config/secrets.h"
#include "pipeline/filter_files.h"
#include "pipeline/validate.h"
#include "service/folder.h"
#include "service/signals.h"

static const fl_option own_flags[] = {
    { FL_OPTION_CHOICE(fl_pipeline_spec, compare, "none", "side", "split"), .flag = "compare",
      .value_name = "HOW",
      .help = "Show the unfiltered picture too: on the left side of the result, or in its left half" },
    { 0 },
};

static fl_status complete_spec(fl_pipeline_spec *spec, const fl_arguments *arguments,
                               const fl_chain_flags *chain, fl_error *err)
{
    spec->output_count = 1;
    spec->input.url = strdup(arguments->operands[0]);
    spec->outputs[0].url = strdup(arguments->operands[1]);
    if (!spec->input.url || !spec->outputs[0].url)
        return fl_fail_memory(err);
    FL_TRY(fl_access_take_login(&spec->input.access, spec->input.url, err));
    FL_TRY(fl_access_take_login(&spec->outputs[0].access, spec->outputs[0].url, err));
    FL_TRY(fl_chain_from_flags(&spec->filters, chain, err));
    return fl_load_filter_files(spec, NULL, err);
}

/* Logs what is wrong. A folder's results are checked once their names are known. */
static fl_status validate(const fl_pipeline_spec *spec, const fl_folder_spec *folder, bool is_folder)
{
    fl_pipeline_spec checked = *spec;
    const char *input = spec->input.url, *output = spec->outputs[0].url;
    const bool has_folder_flags = folder->extension || folder->recursive || folder->skip_existing;
    const bool means_folder = has_folder_flags || output[strlen(output) - 1] == '/' || fl_is_folder(output);
    if (is_folder && (fl_pipeline_is_live(spec) || spec->input.loop || spec->outputs[0].segment > 0)) {
        fl_log(FL_LOG_ERROR, NULL,
               "a folder's files each give one file; name a folder for them, and leave out --live, --loop "
               "and --segment");
        return FL_ERR_USAGE;
    }
    if (is_folder) {
        checked.output_count = 0;
    } else if (means_folder && fl_url_is_path(input) && access(input, F_OK) != 0) {
        fl_log(FL_LOG_ERROR, NULL, "cannot open '%s': %m; check the path", input);
        return FL_ERR_IO;
    } else if (has_folder_flags) {
        fl_log(FL_LOG_ERROR, NULL,
               "'%s' is not a folder; leave out --extension, --recursive and --skip-existing", input);
        return FL_ERR_USAGE;
    }
    return fl_validate_pipelines(&checked, 1, FL_TO_RUN);
}

static int convert(const fl_pipeline_spec *spec, const fl_folder_spec *folder)
{
    const bool is_folder = fl_is_folder(spec->input.url);
    const fl_status valid = validate(spec, folder, is_folder);
    if (valid != FL_OK)
        return (int)fl_exit_for(valid);

    fl_backends backends = FL_BACKENDS_INIT;
    fl_progress_bar bar;
    fl_event_log events;
    fl_stats stats;
    fl_error err;
    const fl_job job = { &backends, fl_signals_install(), .progress = &bar.progress, .events = &events };
    fl_event_log_init(&events, spec);
    fl_progress_bar_start(&bar, is_folder ? "files" : "frames");
    const fl_status status = is_folder ? fl_folder_run(spec, folder, &job, &stats, &err)
                                       : fl_pipeline_run(spec, &job, &stats, &err);
    fl_progress_bar_stop(&bar);
    fl_event_log_close(&events);
    const int signal_number = *job.stop;
    if (signal_number && status == FL_OK)
        fl_log(FL_LOG_WARNING, NULL, "interrupted; %s",
               is_folder ? "--skip-existing goes on from here" : "the output ends early");
    const fl_exit result = fl_report_run(spec, status, &stats, &err);
    fl_backends_close(&backends);
    return signal_number && result != FL_EXIT_FAILED ? 128 + signal_number : (int)result;
}

static int run(const fl_command *command, char **words)
{
    fl_chain_flags chain = { 0 };
    fl_folder_spec folder = { 0 };
    fl_pipeline_spec spec;
    fl_pipeline_spec_init(&spec);
    const fl_binding bindings[] = {
        { fl_chain_keys, &chain },
        { own_flags, &spec },
        { fl_output_keys, &spec.outputs[0] },
        { fl_encoding_keys, &spec.outputs[0].encoding },
        { fl_folder_keys, &folder },
        { fl_input_keys, &spec.input },
        { fl_pipeline_keys, &spec },
        { fl_ring_keys, &spec.ring },
        { 0 },
    };
    fl_arguments arguments;
    if (fl_arguments_read(&arguments, command, words, bindings)) {
        fl_error err;
        const fl_status status = complete_spec(&spec, &arguments, &chain, &err);
        arguments.exit_status = status == FL_OK ? convert(&spec, &folder) : fl_exit_with(status, &err);
    }
    fl_options_free(fl_chain_keys, &chain);
    fl_options_free(fl_folder_keys, &folder);
    fl_pipeline_spec_free(&spec);
    return arguments.exit_status;
}

const fl_command fl_command_convert = {
    .name = "convert",
    .operands = "INPUT OUTPUT",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Filter a video, a picture, a pipe or a whole folder",
    .details =
        "INPUT is a file, folder or URL, - for standard input, frames/%04d.png, or the built-in scene:\n"
        "demo: or demo:size=1920x1080:fps=30:frames=300.\n"
        "OUTPUT is a file, - for standard output (y4m unless --format says otherwise), null:, a playlist "
        "(.m3u8),\n"
        "a strftime pattern with --segment, or an rtsp://, rtmp://, srt:// or udp:// address.\n"
        "For a folder it is a folder, in which the results get the same names.\n"
        "\n"
        "Examples:\n"
        "  framelathe convert in.mp4 out.mp4 -f gaussian=2,gray\n"
        "  framelathe convert photo.jpg soft.png -f gaussian=sigma=1.5\n"
        "  framelathe convert photos/ small/ -f scale=50% --extension jpg\n"
        "  framelathe convert rtsp://192.0.2.10/main %Y%m%d-%H%M%S.mp4 --segment 60\n"
        "  framelathe convert demo: - -f gray | ffplay -\n"
        "\n"
        "Exit status: 0 done; 1 failed; 2 wrong usage, nothing touched; 3 done, but the input was damaged\n"
        "or some files of a folder failed. "
        "Ctrl-C finishes a playable file.\n",
    .run = run,
};
