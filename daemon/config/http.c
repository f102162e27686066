#include "config/http.h"

#include <string.h>

#include "config/address.h"
#include "config/places.h"

static fl_status complete(fl_http_spec *spec, const char *config_path, fl_error *err)
{
    if (!spec->listen)
        spec->listen = strdup(FL_DEFAULT_ADDRESS);
    if (!spec->listen)
        return fl_fail_memory(err);
    FL_TRY(fl_http_spec_check_address(spec, "http.listen", err));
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
    if (loader->problems == problems_before)
        fl_passes(loader, group, complete(spec, loader->path, &err), &err);
}
