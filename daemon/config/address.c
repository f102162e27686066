#include "config/address.h"

#include <stdlib.h>
#include <string.h>

fl_status fl_http_spec_check_address(const fl_http_spec *spec, const char *source, fl_error *err)
{
    fl_address address;
    if (!fl_address_parse(&address, spec->listen))
        return fl_fail(err, FL_ERR_USAGE,
                       "%s is '%.60s'; use an IP address and a port, such as \"%s\" or \"[::]:8750\"", source,
                       spec->listen, FL_DEFAULT_ADDRESS);
    if (!address.is_loopback && !spec->token_file)
        return fl_fail(err, FL_ERR_USAGE,
                       "%s is '%s', which other hosts can reach; add a token_file to the config's http "
                       "group, or listen on %s",
                       source, spec->listen, FL_DEFAULT_ADDRESS);
    return FL_OK;
}

fl_status fl_http_spec_listen_on(fl_http_spec *spec, const char *address, fl_error *err)
{
    free(spec->listen);
    spec->listen = strdup(address);
    return spec->listen ? fl_http_spec_check_address(spec, "--listen", err) : fl_fail_memory(err);
}
