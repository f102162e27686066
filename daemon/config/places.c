#include "config/places.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/secrets.h"

typedef struct {
    const char *name;
    bool is_enabled;
    fl_path config, written, credentials; /* Each is empty, or ends with a slash. */
} places;

static fl_path folder_from(const char *variable, fl_path otherwise)
{
    const char *list = getenv(variable);
    if (list && *list)
        snprintf(otherwise.text, sizeof otherwise.text, "%.*s/", (int)strcspn(list, ":"), list);
    return otherwise;
}

static void find_places(places *p, const char *name, const char *config_path)
{
    p->name = name;
    snprintf(p->config.text, sizeof p->config.text, "%.*s", (int)(fl_path_name(config_path) - config_path),
             config_path);
    p->written = folder_from("STATE_DIRECTORY", p->config);
    p->credentials = folder_from("CREDENTIALS_DIRECTORY", p->config);
}

/* In a strftime pattern, the folder's own percent signs must stay text. */
static fl_status resolve(char **url, const char *name, const fl_path *start, bool is_pattern, fl_error *err)
{
    if (!*url)
        return FL_OK;
    char *resolved = NULL;
    size_t length;
    FILE *stream = open_memstream(&resolved, &length);
    if (!stream)
        return fl_fail_memory(err);
    const char *rest = *url;
    for (const char *c = start->text; *c && fl_url_is_path(*url) && **url != '/'; c++)
        fprintf(stream, *c == '%' && is_pattern ? "%%%c" : "%c", *c);
    for (const char *found; name && (found = strstr(rest, "{name}")); rest = found + strlen("{name}")) {
        fprintf(stream, "%.*s", (int)(found - rest), rest);
        if (fl_url_is_network(*url))
            fl_url_write_encoded(stream, name);
        else
            fputs(name, stream);
    }
    fputs(rest, stream);
    const bool is_whole = fclose(stream) == 0;
    free(*url);
    *url = resolved;
    return is_whole ? FL_OK : fl_fail_memory(err);
}

static fl_status resolve_secret(char **path, const places *p, fl_error *err)
{
    if (!*path)
        return FL_OK;
    char *credential = strdup(*path);
    const fl_status status =
        credential ? resolve(&credential, p->name, &p->credentials, false, err) : fl_fail_memory(err);
    const bool is_there = status == FL_OK && access(credential, F_OK) == 0;
    free(credential);
    FL_TRY(status);
    return resolve(path, p->name, is_there ? &p->credentials : &p->config, false, err);
}

static fl_status resolve_login(fl_access_spec *access, char *url, const places *p, fl_error *err)
{
    /* A camera that is switched off need not have its password yet. */
    if (!p->is_enabled) {
        free(access->password_file);
        access->password_file = NULL;
    }
    FL_TRY(resolve_secret(&access->password_file, p, err));
    return fl_access_take_login(access, url, err);
}

fl_status fl_places_resolve(fl_pipeline_spec *spec, const char *config_path, fl_error *err)
{
    places p;
    find_places(&p, spec->name, config_path);
    p.is_enabled = spec->enabled;
    FL_TRY(resolve(&spec->stats, p.name, &p.written, false, err));
    FL_TRY(resolve(&spec->events, p.name, &p.written, false, err));
    if (!fl_input_is_mosaic(&spec->input))
        FL_TRY(resolve(&spec->input.url, p.name, &p.config, false, err));
    FL_TRY(resolve_login(&spec->input.access, spec->input.url, &p, err));
    for (fl_output_spec *output = spec->outputs; output < spec->outputs + spec->output_count; output++) {
        FL_TRY(resolve(&output->url, p.name, &p.written, fl_output_is_pattern(output), err));
        FL_TRY(resolve_login(&output->access, output->url, &p, err));
    }
    return FL_OK;
}

fl_status fl_places_resolve_http(fl_http_spec *spec, const char *config_path, fl_error *err)
{
    places p;
    find_places(&p, NULL, config_path);
    FL_TRY(resolve_secret(&spec->token_file, &p, err));
    return spec->token_file ? fl_secret_read(&spec->token, spec->token_file, err) : FL_OK;
}

fl_status fl_places_resolve_mqtt(fl_mqtt_spec *spec, const char *config_path, fl_error *err)
{
    places p;
    find_places(&p, NULL, config_path);
    p.is_enabled = true;
    FL_TRY(resolve_secret(&spec->ca_file, &p, err));
    return resolve_login(&spec->access, spec->url, &p, err);
}
