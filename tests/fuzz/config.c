/* A whole config. What follows a zero byte is the file "more.conf", which it may include. */
#include <stdlib.h>
#include <string.h>

#include "config/address.h"
#include "config/load.h"
#include "fuzz.h"
#include "scratch.h"

#define SECRET "Zq7\xfeSecret"

static void check_chain(const fl_chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        fuzz_require_in_range(chain->links[i].filter->options, chain->links[i].params);
}

static void check_pipeline(const fl_pipeline_spec *spec)
{
    REQUIRE(spec->name && !strchr(spec->name, '/') && spec->name[0] != '.' && spec->origin);
    REQUIRE(spec->input.url && spec->output_count >= 1 && spec->output_count <= FL_MAX_OUTPUTS);
    fuzz_require_in_range(fl_pipeline_keys, spec);
    fuzz_require_in_range(fl_ring_keys, &spec->ring);
    fuzz_require_in_range(fl_input_keys, &spec->input);
    fuzz_require_in_range(fl_tiling_keys, &spec->input.tiling);
    fuzz_require_in_range(fl_access_keys, &spec->input.access);
    check_chain(&spec->filters);
    for (const fl_output_spec *output = spec->outputs; output < spec->outputs + spec->output_count;
         output++) {
        REQUIRE(output->url);
        fuzz_require_in_range(fl_output_keys, output);
        fuzz_require_in_range(fl_encoding_keys, &output->encoding);
        fuzz_require_in_range(fl_access_keys, &output->access);
        check_chain(&output->filters);
    }
    REQUIRE(fl_pipeline_specs_compare(spec, spec) == FL_SPEC_SAME);
}

static void check_sound_config(const fl_config *config)
{
    fl_address address;
    REQUIRE(config->pipeline_count >= 1);
    if (config->http.listen)
        REQUIRE(fl_address_parse(&address, config->http.listen) &&
                (address.is_loopback || config->http.token));
    if (config->mqtt.url)
        REQUIRE(config->mqtt.host[0] && config->mqtt.port >= 1 && config->mqtt.port <= UINT16_MAX &&
                !strpbrk(config->mqtt.prefix, "+#"));
}

/* The caller frees the log. */
static fl_status load_logging(fl_config *config, const char *path, char **log)
{
    size_t length;
    FILE *usual = stderr;
    stderr = open_memstream(log, &length);
    REQUIRE(stderr);
    const fl_status status = fl_config_load(config, path);
    fclose(stderr);
    stderr = usual;
    return status;
}

void fuzz_config(fuzz_input input)
{
    const size_t length = strlen(input.text), skipped = length + (length < input.size);
    fuzz_write_text("password", SECRET "\n");
    fuzz_write("more.conf", input.data + skipped, input.size - skipped);
    fl_config config;
    char *log;
    const fl_status status = load_logging(&config, fuzz_write_text("main.conf", input.text).text, &log);

    REQUIRE(status == (*log ? FL_ERR_USAGE : FL_OK));
    for (const char *line = log, *end; (end = strchr(line, '\n')); line = end + 1)
        REQUIRE(memmem(line, (size_t)(end - line), "error: ", strlen("error: ")));
    REQUIRE(!strstr(log, SECRET) || memmem(input.data, input.size, SECRET, strlen(SECRET)));
    for (int i = 0; i < config.pipeline_count; i++)
        check_pipeline(&config.pipelines[i]);
    if (status == FL_OK)
        check_sound_config(&config);
    free(log);
    fl_config_free(&config);
}
