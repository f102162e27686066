#include "config/address.h"

#include <ctype.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

static bool is_loopback(const struct sockaddr *socket)
{
    if (socket->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)socket)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)socket)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool fl_address_parse(fl_address *address, const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !isdigit((unsigned char)colon[1]) || strtol(colon + 1, NULL, 10) > UINT16_MAX)
        return false;
    const bool in_brackets = *text == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * in_brackets, text + in_brackets);
    const struct addrinfo numeric = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                      .ai_family = in_brackets ? AF_INET6 : AF_INET,
                                      .ai_socktype = SOCK_STREAM };
    struct addrinfo *found;
    if (getaddrinfo(strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host, colon + 1, &numeric, &found) !=
        0)
        return false;
    *address = (fl_address){ .length = found->ai_addrlen, .is_loopback = is_loopback(found->ai_addr) };
    memcpy(&address->socket, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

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
