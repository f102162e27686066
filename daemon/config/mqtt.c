/* No error here quotes the URL: in one that is mistyped, the password cannot be told from the rest. */
#include "config/mqtt.h"

#include <arpa/inet.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "config/places.h"

enum { PLAIN_PORT = 1883, TLS_PORT = 8883, MAX_HOST_BYTES = 253, MAX_PREFIX_BYTES = 64 };

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* Moves *rest past it. */
static fl_status read_host(fl_mqtt_spec *spec, const char **rest, fl_error *err)
{
    const bool in_brackets = **rest == '[';
    const char *host = *rest + in_brackets;
    const size_t length = in_brackets ? strcspn(host, "]") : strspn(host, WORD);
    spec->host = strndup(host, length);
    if (!spec->host)
        return fl_fail_memory(err);
    struct in6_addr unused;
    if (in_brackets ? !host[length] || inet_pton(AF_INET6, spec->host, &unused) != 1
                    : length == 0 || length > MAX_HOST_BYTES)
        return fl_fail(err, FL_ERR_USAGE,
                       "mqtt.url names no host; write mqtt://broker.lan, mqtt://127.0.0.1 or mqtt://[::1]");
    *rest = host + length + in_brackets;
    return FL_OK;
}

static fl_status read_url(fl_mqtt_spec *spec, const char *config_path, fl_error *err)
{
    if (!fl_url_has_scheme(spec->url, "mqtt,mqtts"))
        return fl_fail(err, FL_ERR_USAGE, "mqtt.url is no MQTT address; start it with mqtt:// or mqtts://");
    FL_TRY(fl_places_resolve_mqtt(spec, config_path, err));
    const char *rest = strstr(spec->url, "://") + 3;
    FL_TRY(read_host(spec, &rest, err));
    spec->uses_tls = fl_url_has_scheme(spec->url, "mqtts");
    spec->port = spec->uses_tls ? TLS_PORT : PLAIN_PORT;
    if (*rest == ':') {
        const size_t digits = strspn(++rest, "0123456789");
        const long port = digits ? strtol(rest, NULL, 10) : 0;
        if (port < 1 || port > UINT16_MAX)
            return fl_fail(err, FL_ERR_USAGE,
                           "mqtt.url has a bad port; use 1 to 65535, and put an IPv6 address in [ ]");
        spec->port = (int)port;
        rest += digits;
    }
    if (*rest && strcmp(rest, "/") != 0)
        return fl_fail(err, FL_ERR_USAGE,
                       "mqtt.url goes on after its host and port; end it there, and name topics with prefix");
    return FL_OK;
}

static void check_ca_file(fl_loader *loader, config_setting_t *setting, const fl_mqtt_spec *spec)
{
    if (!spec->uses_tls)
        fl_report(loader, setting, "mqtt:// is not encrypted, so ca_file does nothing; use mqtts://");
    else if (access(spec->ca_file, R_OK) != 0)
        fl_report(loader, setting, "cannot read '%s': %m; check its path and permissions", spec->ca_file);
}

static void complete_prefix(fl_loader *loader, config_setting_t *group, const char *key, char **prefix,
                            const char *usual)
{
    if (!*prefix)
        *prefix = strdup(usual);
    const char *text = *prefix;
    if (!text)
        fl_report_no_memory(loader, group);
    else if (text[strspn(text, WORD "/")] || strlen(text) > MAX_PREFIX_BYTES || *text == '/' ||
             text[strlen(text) - 1] == '/' || strstr(text, "//"))
        fl_report(loader, config_setting_get_member(group, key),
                  "mqtt.%s is '%.80s', which cannot start a topic; use at most %d letters, digits and _ - . "
                  "with / only between them",
                  key, text, MAX_PREFIX_BYTES);
}

void fl_read_mqtt(fl_loader *loader, config_setting_t *group, fl_mqtt_spec *spec)
{
    if (!config_setting_is_group(group)) {
        fl_report(loader, group, "mqtt is a group; write mqtt = { url = \"mqtt://127.0.0.1\"; };");
        return;
    }
    fl_options_init(fl_mqtt_keys, spec);
    fl_options_init(fl_mqtt_access_keys, &spec->access);
    fl_read_group(loader, group, "mqtt",
                  (fl_binding[]){ { fl_mqtt_keys, spec }, { fl_mqtt_access_keys, &spec->access }, { 0 } },
                  (const char *[]){ NULL });

    fl_error err;
    config_setting_t *url = config_setting_get_member(group, "url");
    if (!url)
        fl_report(loader, group, "mqtt has no url; add url = \"mqtt://127.0.0.1\";");
    else if (spec->url && fl_passes(loader, url, read_url(spec, loader->path, &err), &err) && spec->ca_file)
        check_ca_file(loader, config_setting_get_member(group, "ca_file"), spec);

    complete_prefix(loader, group, "prefix", &spec->prefix, "framelathe");
    complete_prefix(loader, group, "discovery_prefix", &spec->discovery_prefix, "homeassistant");
    if (spec->prefix && spec->discovery_prefix && strcmp(spec->prefix, spec->discovery_prefix) == 0)
        fl_report(loader, group, "'%s/status' is Home Assistant's own topic; choose another mqtt.prefix",
                  spec->prefix);
}

/* An event finds its topic by the name that it shows, so that must be the pipeline's very name. */
void fl_check_mqtt_names(fl_loader *loader, const fl_config *config)
{
    for (int i = 0; config->mqtt.url && i < config->pipeline_count; i++) {
        const fl_pipeline_spec *spec = &config->pipelines[i];
        fl_phrase shown;
        fl_make_printable(shown.text, sizeof shown.text, spec->name);
        errno = 0;
        json_t *as_json = json_string(spec->name);
        if (!as_json && errno == ENOMEM) {
            fl_log(FL_LOG_ERROR, spec->origin, "%s", FL_NO_MEMORY);
            loader->lacks_memory = true;
        } else if (!as_json || strcmp(shown.text, spec->name) != 0) {
            fl_log(FL_LOG_ERROR, spec->origin, "this name cannot be part of an MQTT topic, since it %s",
                   as_json ? "looks like a password; leave out the ="
                           : "is not UTF-8; save the config as that");
            loader->problems++;
        }
        json_decref(as_json);
    }
}
