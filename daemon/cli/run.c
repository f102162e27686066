#include <malloc.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/sharding.h"
#include "config/address.h"
#include "http/server.h"
#include "service/mqtt.h"
#include "service/signals.h"
#include "service/systemd.h"

typedef struct {
    char *listen;
} own_flags;

static const fl_option flags[] = {
    { FL_OPTION_TEXT(own_flags, listen), .flag = "listen", .value_name = "HOST:PORT",
      .help = "In place of the config's http.listen, as for several shards on one host" },
    { 0 },
};

typedef struct {
    const char *path;
    bool keeps_log_level;
    const char *listen; /* NULL for the config's. */
    fl_shard shard;
    fl_service *service;
    fl_http_spec http_spec;
    fl_http *http;
    fl_mqtt *mqtt;
    fl_systemd systemd;
} running;

/* The old socket closes first, since the new one may want its port. */
static fl_status move_socket(running *r, fl_http_spec *wanted)
{
    if (fl_http_specs_equal(&r->http_spec, wanted) && (r->http || !wanted->listen))
        return FL_OK;
    fl_error err;
    fl_http_stop(r->http);
    const fl_status status = fl_http_start(&r->http, wanted, r->service, &err);
    if (status == FL_OK) {
        const fl_http_spec old = r->http_spec;
        r->http_spec = *wanted;
        *wanted = old;
        return FL_OK;
    }
    if (status == FL_ERR_IO && (r->listen || r->shard.count > 0))
        fl_error_append(&err, "; each daemon on a host needs its own --listen, which overrides http.listen");
    fl_log(FL_LOG_ERROR, NULL, "%s", err.text);
    if (fl_http_start(&r->http, &r->http_spec, r->service, &err) != FL_OK)
        fl_log(FL_LOG_ERROR, NULL, "%s", err.text);
    return status;
}

static fl_status override_address(const running *r, fl_http_spec *spec)
{
    fl_error err;
    const fl_status status = r->listen ? fl_http_spec_listen_on(spec, r->listen, &err) : FL_OK;
    if (status != FL_OK)
        fl_log(FL_LOG_ERROR, NULL, "%s", err.text);
    return status;
}

static fl_status apply(running *r, fl_config *config)
{
    fl_error err;
    const fl_status status = fl_service_apply(r->service, config, &err);
    if (status != FL_OK)
        fl_log(FL_LOG_ERROR, NULL, "%s", err.text);
    else if (fl_mqtt_apply(&r->mqtt, &config->mqtt, r->service, &err) != FL_OK)
        fl_log(FL_LOG_ERROR, NULL, "there is no MQTT until the next reload: %s", err.text);
    return status;
}

static fl_status load(running *r, fl_purpose purpose)
{
    fl_config config;
    fl_status status = fl_read_shard(&config, r->path, r->shard, purpose);
    if (status == FL_OK)
        status = override_address(r, &config.http);
    if (status == FL_OK && purpose == FL_TO_RUN && !r->keeps_log_level)
        fl_log_set_level((fl_log_level)config.log_level);
    if (status == FL_OK)
        status = move_socket(r, &config.http);
    if (status == FL_OK && !r->keeps_log_level)
        fl_log_set_level((fl_log_level)config.log_level);
    if (status == FL_OK)
        status = apply(r, &config);
    fl_config_free(&config);
    return status;
}

static fl_exit serve(running *r)
{
    const atomic_int *stop = fl_signals_install();
    atomic_bool *wants_reload = fl_signals_reload_on_hangup();
    const fl_status status = load(r, FL_TO_RUN);
    if (status != FL_OK)
        return fl_exit_for(status);
    fl_systemd_ready(&r->systemd, r->service);
    while (!*stop && fl_service_tend(r->service)) {
        fl_systemd_report(&r->systemd, r->service);
        if (!atomic_exchange(wants_reload, false))
            continue;
        fl_systemd_reloading();
        if (load(r, FL_TO_RELOAD) != FL_OK)
            fl_service_refuse(r->service);
        fl_systemd_ready(&r->systemd, r->service);
    }
    fl_systemd_stopping();
    const double stop_began = fl_now();
    const fl_exit result = fl_service_stop(r->service, *stop);
    fl_mqtt_stop(r->mqtt, fl_now() - stop_began);
    return result;
}

static void prepare_for_months(void)
{
    /* Threads come and go, and each would leave free memory behind in a heap of its own, up to eight for each
     * core. */
    mallopt(M_ARENA_MAX, 2);
    /* A shell's usual 1024 would do for only some two hundred cameras. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

static int run_config(const fl_arguments *arguments, const own_flags *own, const fl_shard_flags *sharding)
{
    running r = { arguments->operands[0], arguments->sets_log_level, own->listen };
    fl_error err;
    fl_status status = fl_shard_from_flags(&r.shard, sharding, &err);
    if (status == FL_OK)
        status = fl_service_create(&r.service, &err);
    if (status != FL_OK)
        return fl_exit_with(status, &err);
    prepare_for_months();
    const fl_exit result = serve(&r);
    fl_http_stop(r.http);
    fl_http_spec_free(&r.http_spec);
    fl_service_destroy(r.service);
    return (int)result;
}

static int run(const fl_command *command, char **words)
{
    own_flags own = { 0 };
    fl_shard_flags sharding = { 0 };
    fl_arguments arguments;
    if (fl_arguments_read(&arguments, command, words,
                          (fl_binding[]){ { fl_shard_keys, &sharding }, { flags, &own }, { 0 } }))
        arguments.exit_status = run_config(&arguments, &own, &sharding);
    fl_options_free(flags, &own);
    fl_options_free(fl_shard_keys, &sharding);
    return arguments.exit_status;
}

const fl_command fl_command_run = {
    .name = "run",
    .operands = "CONFIG",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Run every pipeline of a config, until all end or a signal comes",
    .details =
        "A config, in libconfig's syntax:\n"
        "  http = { listen = \"127.0.0.1:8750\"; };\n"
        "  pipelines = (\n"
        "    { name = \"door\"; input = \"rtsp://192.0.2.10/main\"; masks = \"0.6,0 1,0 1,0.4\";\n"
        "      outputs = ( \"rtsp://127.0.0.1:8554/{name}\",\n"
        "                  { url = \"{name}/%Y%m%d-%H%M%S.mp4\"; segment = 60; keep_days = 7; } ); },\n"
        "    { name = \"clip\"; input = \"in.mp4\"; filters = \"gaussian=2\"; outputs = \"out.mp4\"; }\n"
        "  );\n"
        "Relative paths start at the config's folder. Cameras and servers are tried for ever.\n"
        "SIGHUP reloads the config. SIGTERM and Ctrl-C finish playable files.\n",
    .run = run,
};
