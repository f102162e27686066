#include "config/http.h"

#include <string.h>

#include "config/places.h"

static fl_status complete(fl_http_spec *spec, const char *config_path, fl_error *err)
{
    fl_address address;
    if (!spec->listen)
        spec->listen = strdup(FL_DEFAULT_ADDRESS);
    if (!spec->listen)
        return fl_fail_memory(err);
    if (!fl_address_parse(&address, spec->listen))
        return fl_fail(
            err, FL_ERR_USAGE,
            "http.listen is '%.60s'; use an IP address and a port, such as \"%s\" or \"[::]:8750\"",
            spec->listen, FL_DEFAULT_ADDRESS);
    if (!address.is_loopback && !spec->token_file)
        return fl_fail(err, FL_ERR_USAGE,
                       "http.listen is '%s', which other hosts can reach; add a token_file, or listen on %s",
                       spec->listen, FL_DEFAULT_ADDRESS);
    return fl_places_resolve_http(spec, config_path, err);
}

void fl_read_http(fl_loader *loader, config_setting_t *group, fl_http_spec *spec)
{
    const int problems_before = loader->problems;
    fl_error err;
    if (config_setting_is_group(group))
        fl_read_group(loader, group, "http", (fl_binding[]){ { fl_http_keys, spec }, { 0 } },
                      (const char *[]){ NULL });
    else
        fl_report(loader, group, "http is a group; write http = { listen = \"%s\"; };", FL_DEFAULT_ADDRESS);
    if (loader->problems == problems_before && complete(spec, loader->path, &err) != FL_OK)
        fl_report(loader, group, "%s", err.text);
}
