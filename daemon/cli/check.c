#include "base/log.h"
#include "chain/plan.h"
#include "cli/command.h"
#include "cli/sharding.h"
#include "service/signals.h"

typedef struct {
    bool probe;
} own_flags;

static const fl_option flags[] = {
    { FL_OPTION_SWITCH(own_flags, probe), .flag = "probe",
      .help = "Also open each input, and print its plan and the memory that takes" },
    { 0 },
};

static void print_line(const fl_error *line)
{
    char printable[sizeof line->text];
    fl_make_printable(printable, sizeof printable, line->text);
    printf("  %s\n", printable);
    fflush(stdout);
}

static void print_heading(const fl_config *config)
{
    const fl_shard shard = config->share.shard;
    if (shard.count > 0)
        printf("The config is valid, and shard %d/%d has %d of its %d pipelines%s\n", shard.index,
               shard.count, config->pipeline_count, config->share.total,
               config->pipeline_count > 0 ? ":" : ".");
    else
        printf("The config is valid:\n");
}

static void print_pipeline(const fl_pipeline_spec *spec)
{
    fl_error line;
    fl_error_set(&line, "%s%s: %s ->", spec->name, spec->enabled ? "" : " (not enabled)", spec->input.url);
    for (int i = 0; i < spec->filters.count; i++)
        fl_error_append(&line, " %s ->", spec->filters.links[i].filter->name);
    for (int i = 0; i < spec->output_count; i++)
        fl_error_append(&line, "%s %s", i ? "," : "", spec->outputs[i].url);
    print_line(&line);
}

static void append_steps(fl_error *line, const fl_chain *chain, fl_forecast *forecast)
{
    fl_error unused;
    for (int i = 0; i < chain->count; i++)
        if (fl_chain_forecast(&(fl_chain){ { chain->links[i] }, 1 }, forecast, &unused) == FL_OK)
            fl_error_append(line, " %s (%dx%d) ->", chain->links[i].filter->name, forecast->format.width,
                            forecast->format.height);
}

static void print_plan(const fl_pipeline_spec *spec, const fl_stats *stats)
{
    const fl_backend_info *backend = fl_backend_describe(stats->choice.backend);
    fl_forecast trunk = { stats->input };
    fl_error line;
    fl_error_set(&line, "  input:   %s %dx%d, %d bits, %.4g fps, %s; decoder: %s", stats->codec,
                 stats->input.width, stats->input.height, stats->input.depth,
                 (double)stats->frame_rate.num / stats->frame_rate.den,
                 fl_pipeline_is_live(spec) ? "live" : "not live", stats->decoder);
    print_line(&line);
    fl_error_set(&line, "  filters: on %s (%s):", backend->kind_name, backend->name);
    append_steps(&line, &spec->filters, &trunk);
    fl_error_append(&line, " %d encoder%s", stats->branch_count, stats->branch_count == 1 ? "" : "s");
    print_line(&line);
    for (int i = 0; i < stats->output_count; i++) {
        fl_forecast branch = trunk;
        fl_error_set(&line, "  output: ");
        append_steps(&line, &spec->outputs[i].filters, &branch);
        fl_error_append(&line, " encoder %d (%s, %dx%d) -> %s", stats->outputs[i].branch + 1,
                        stats->outputs[i].encoder, stats->outputs[i].width, stats->outputs[i].height,
                        stats->outputs[i].url);
        print_line(&line);
    }
    fl_error_set(&line, "  memory:  %.1f MiB on the device and %.1f MiB pinned, beside the codecs' own",
                 (double)stats->device_bytes / (1 << 20), (double)stats->pinned_bytes / (1 << 20));
    print_line(&line);
}

static fl_exit probe(const fl_pipeline_spec *spec, const fl_job *job)
{
    fl_stats stats;
    fl_error err;
    const fl_status status = fl_pipeline_run(spec, job, &stats, &err);
    if (status == FL_OK && fl_log_enabled(FL_LOG_INFO))
        print_plan(spec, &stats);
    else if (status != FL_OK && status != FL_END)
        fl_log(FL_LOG_ERROR, spec->origin, "%s", err.text);
    return status == FL_END ? FL_EXIT_FAILED : fl_exit_for(status);
}

static fl_exit show(const fl_config *config, bool probes)
{
    fl_backends backends = FL_BACKENDS_INIT;
    const fl_job job = { &backends, fl_signals_install(), .only_plans = true };
    fl_exit worst = FL_EXIT_DONE;
    if (fl_log_enabled(FL_LOG_INFO))
        print_heading(config);
    for (int i = 0; i < config->pipeline_count && !*job.stop; i++) {
        if (fl_log_enabled(FL_LOG_INFO))
            print_pipeline(&config->pipelines[i]);
        const fl_exit result =
            probes && config->pipelines[i].enabled ? probe(&config->pipelines[i], &job) : FL_EXIT_DONE;
        worst = result > worst ? result : worst;
    }
    fl_backends_close(&backends);
    return worst;
}

static int check(const char *path, const fl_shard_flags *sharding, bool probes)
{
    fl_shard shard;
    fl_error err;
    if (fl_shard_from_flags(&shard, sharding, &err) != FL_OK)
        return fl_exit_with(FL_ERR_USAGE, &err);
    fl_config config;
    const fl_status status = fl_read_shard(&config, path, shard, FL_TO_CHECK);
    const fl_exit result = status == FL_OK           ? show(&config, probes)
                           : status == FL_ERR_MEMORY ? FL_EXIT_FAILED
                                                     : FL_EXIT_USAGE;
    fl_config_free(&config);
    return (int)result;
}

static int run(const fl_command *command, char **words)
{
    own_flags own = { 0 };
    fl_shard_flags sharding = { 0 };
    fl_arguments arguments;
    if (fl_arguments_read(&arguments, command, words,
                          (fl_binding[]){ { flags, &own }, { fl_shard_keys, &sharding }, { 0 } }))
        arguments.exit_status = check(arguments.operands[0], &sharding, own.probe);
    fl_options_free(fl_shard_keys, &sharding);
    return arguments.exit_status;
}

const fl_command fl_command_check = {
    .name = "check",
    .operands = "CONFIG",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Report every mistake in a config, with its file and line",
    .details = "No output is opened, and nothing is written.\n"
               "Exit status: 0 valid; 1 --probe could not read an input; 2 not valid.\n",
    .run = run,
};
