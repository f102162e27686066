#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/command.h"
#include "config/address.h"
#include "config/secrets.h"
#include "media/fetch.h"

typedef struct {
    char *address, *token_file;
} own_flags;

static const fl_option flags[] = {
    { FL_OPTION_TEXT(own_flags, address), .initial_text = FL_DEFAULT_ADDRESS, .flag = "address",
      .value_name = "HOST:PORT", .help = "Where the daemon listens: its http.listen" },
    { FL_OPTION_TEXT(own_flags, token_file), .flag = "token-file", .value_name = "FILE",
      .help = "Its http.token_file, if it has one" },
    { 0 },
};

static fl_status ask(const own_flags *own, json_t **answer, fl_error *err)
{
    const char *address = own->address ? own->address : FL_DEFAULT_ADDRESS;
    if (!strchr(address, ':') || strpbrk(address, "/@?# "))
        return fl_fail(err, FL_ERR_USAGE, "--address is '%s'; use HOST:PORT, such as %s", address,
                       FL_DEFAULT_ADDRESS);
    char *token = NULL, *body = NULL;
    if (own->token_file)
        FL_TRY(fl_secret_read(&token, own->token_file, err));
    fl_error url;
    fl_error_set(&url, "http://%s/api/status", address);
    const fl_status status = fl_fetch(&body, url.text, token, err);
    free(token);
    if (status == FL_ERR_USAGE)
        return fl_fail(err, FL_ERR_IO,
                       "the daemon at %s wants %s token; give its http.token_file as --token-file", address,
                       own->token_file ? "another" : "a");
    if (status != FL_OK) {
        fl_error_prefix(err, "no daemon answers at %s: ", address);
        fl_error_append(err, "; check that it runs, and that its config has an http group");
        return status;
    }
    *answer = json_loads(body, 0, NULL);
    free(body);
    if (!json_is_array(json_object_get(*answer, "pipelines")))
        return fl_fail(err, FL_ERR_IO, "what answers at %s is not framelathe; check --address", address);
    return FL_OK;
}

/* Whatever answered may be no daemon of ours, so its text is made harmless. */
static fl_error text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    fl_error printable;
    fl_make_printable(printable.text, sizeof printable.text, text ? text : "-");
    return printable;
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void print_reason(const json_t *object, int indent)
{
    if (json_is_string(json_object_get(object, "reason")))
        printf("%*s%s\n", indent, "", text_at(object, "reason").text);
}

static void print_table(const json_t *answer)
{
    const json_t *pipelines = json_object_get(answer, "pipelines");
    int width = (int)strlen("PIPELINE");
    for (size_t p = 0; p < json_array_size(pipelines); p++)
        width = fl_max(width, (int)strlen(text_at(json_array_get(pipelines, p), "name").text));
    printf("%-*s  STATE         FPS     FRAMES  DROPPED  RECONNECTS  LATENCY  BOTTLENECK  BACKEND  DECODER\n",
           width, "PIPELINE");
    for (size_t p = 0; p < json_array_size(pipelines); p++) {
        const json_t *pipeline = json_array_get(pipelines, p),
                     *outputs = json_object_get(pipeline, "outputs");
        printf("%-*s  %-10s %6.1f %10.0f %8.0f %11.0f %5.0f ms  %-10s  %-7s  %s\n", width,
               text_at(pipeline, "name").text, text_at(pipeline, "state").text, number_at(pipeline, "fps"),
               number_at(pipeline, "frames_in"), number_at(pipeline, "frames_dropped"),
               number_at(pipeline, "reconnects"), number_at(pipeline, "latency_ms"),
               text_at(pipeline, "bottleneck").text, text_at(pipeline, "backend").text,
               text_at(pipeline, "decoder").text);
        print_reason(pipeline, width + 2);
        for (size_t i = 0; i < json_array_size(outputs); i++) {
            const json_t *output = json_array_get(outputs, i);
            printf("%*s  %-10s  %s\n", width, "->", text_at(output, "state").text,
                   text_at(output, "url").text);
            print_reason(output, width + 14);
        }
    }
    const json_t *shard = json_object_get(answer, "shard");
    if (json_is_object(shard))
        printf("This is shard %.0f/%.0f.\n", number_at(shard, "index"), number_at(shard, "count"));
    if (json_is_true(json_object_get(answer, "last_reload_refused")))
        printf("The last reload was refused; 'framelathe check' says why.\n");
}

static bool all_are_live(const json_t *pipelines)
{
    for (size_t p = 0; p < json_array_size(pipelines); p++)
        if (strcmp(text_at(json_array_get(pipelines, p), "state").text, fl_state_names[FL_LIVE]) != 0)
            return false;
    return true;
}

static int run(const fl_command *command, char **words)
{
    fl_listing listing = { 0 };
    own_flags own = { 0 };
    json_t *answer = NULL;
    fl_arguments arguments;
    fl_error err;
    if (fl_arguments_read(&arguments, command, words,
                          (fl_binding[]){ { flags, &own }, { fl_listing_flags, &listing }, { 0 } })) {
        const fl_status status = ask(&own, &answer, &err);
        arguments.exit_status = fl_exit_with(status, &err);
        if (status == FL_OK && listing.json)
            arguments.exit_status = fl_print_json(json_incref(answer));
        else if (status == FL_OK)
            print_table(answer);
        if (!all_are_live(json_object_get(answer, "pipelines")))
            arguments.exit_status = FL_EXIT_FAILED;
    }
    json_decref(answer);
    fl_options_free(flags, &own);
    return arguments.exit_status;
}

const fl_command fl_command_status = {
    .name = "status",
    .operands = "",
    .summary = "Show the pipelines of a running daemon",
    .details = "Exit status: 0 if every pipeline is live; 1 if one is not, or no daemon answers.\n",
    .run = run,
};
