#include "http/server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "http/pages.h"

enum { MAX_CONNECTIONS = 128, IDLE_SECONDS = 10 };
#define PLAIN_TEXT "text/plain; charset=utf-8"

struct fl_http {
    struct MHD_Daemon *daemon;
    fl_service *service;
    char *token; /* NULL on loopback only. */
};

typedef struct {
    const char *path, *type;
    int (*write)(FILE *body, fl_service *service);
    bool is_open; /* Probes bring no token, and so learn nothing but a yes or no. */
} route;

static const route routes[] = {
    { "/api/status", "application/json", fl_page_status },
    { "/metrics", "text/plain; version=0.0.4; charset=utf-8", fl_page_metrics },
    { "/healthz", PLAIN_TEXT, fl_page_health, true },
    { "/readyz", PLAIN_TEXT, fl_page_readiness, true },
};

/* Takes as long wherever the first difference is. */
static bool is_token(const char *token, const char *given)
{
    const size_t length = strlen(token), given_length = strlen(given);
    unsigned difference = length != given_length;
    for (size_t i = 0; i < given_length; i++)
        difference |= (unsigned char)(given[i] ^ token[i % length]);
    return difference == 0;
}

static bool brings_token(struct MHD_Connection *connection, const char *token)
{
    const char *header =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION);
    if (header && strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0)
        return is_token(token, header + strlen("Bearer "));
    char *password = NULL, *user = MHD_basic_auth_get_username_password(connection, &password);
    const bool is_right = password && is_token(token, password);
    MHD_free(user);
    MHD_free(password);
    return is_right;
}

/* A web page can point a name of its own at 127.0.0.1, but cannot hide that name. */
static bool names_this_host(struct MHD_Connection *connection)
{
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    if (!host)
        return true;
    fl_address address;
    fl_error with_port;
    fl_error_set(&with_port, "%s:80", host);
    return (fl_address_parse(&address, host) || fl_address_parse(&address, with_port.text)) &&
           address.is_loopback;
}

static int write_body(FILE *body, const fl_http *http, struct MHD_Connection *connection, const route *found,
                      const char *method)
{
    if (!http->token && !names_this_host(connection))
        return fputs("This daemon answers only to localhost; set http.token_file to use another name.\n",
                     body),
               MHD_HTTP_FORBIDDEN;
    if (http->token && !(found && found->is_open) && !brings_token(connection, http->token))
        return fputs("Bring the token of http.token_file, as a Bearer token or as a password.\n", body),
               MHD_HTTP_UNAUTHORIZED;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return fputs("Nothing can be changed here; use GET.\n", body), MHD_HTTP_METHOD_NOT_ALLOWED;
    if (found)
        return found->write(body, http->service);
    fputs("There is no such page. These exist:\n", body);
    for (int i = 0; i < FL_COUNT(routes); i++)
        fprintf(body, "%s\n", routes[i].path);
    return MHD_HTTP_NOT_FOUND;
}

static enum MHD_Result respond(const fl_http *http, struct MHD_Connection *connection, const char *path,
                               const char *method)
{
    const route *found = NULL;
    for (int i = 0; i < FL_COUNT(routes); i++)
        found = strcmp(routes[i].path, path) == 0 ? &routes[i] : found;
    char *text = NULL;
    size_t length;
    FILE *body = open_memstream(&text, &length);
    if (!body)
        return MHD_NO;
    const int code = write_body(body, http, connection, found, method);
    struct MHD_Response *response =
        fclose(body) == 0 ? MHD_create_response_from_buffer(length, text, MHD_RESPMEM_MUST_COPY) : NULL;
    free(text);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            found && code == MHD_HTTP_OK ? found->type : PLAIN_TEXT);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (code == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Basic realm=\"framelathe\"");
    if (code == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    const enum MHD_Result result = MHD_queue_response(connection, code, response);
    MHD_destroy_response(response);
    return result;
}

// NOLINTBEGIN(readability-non-const-parameter): libmicrohttpd fixes the type.
static enum MHD_Result take_request(void *http, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *upload,
                                    size_t *upload_bytes, void **request)
{
    (void)version, (void)upload, (void)upload_bytes, (void)request;
    return respond(http, connection, path, method);
}
// NOLINTEND(readability-non-const-parameter)

/* Our own socket, because libmicrohttpd would not say why it cannot have one. */
static fl_status listen_on(const char *text, int *fd, fl_error *err)
{
    fl_address address;
    if (!fl_address_parse(&address, text))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is no address", text);
    struct sockaddr *named = (struct sockaddr *)&address.socket;
    *fd = socket(named->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    char port[NI_MAXSERV] = "";
    if (*fd >= 0 && setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &(int){ true }, sizeof(int)) == 0 &&
        bind(*fd, named, address.length) == 0 && listen(*fd, SOMAXCONN) == 0 &&
        getsockname(*fd, named, &address.length) == 0) {
        getnameinfo(named, address.length, NULL, 0, port, sizeof port, NI_NUMERICSERV);
        fl_log(FL_LOG_INFO, NULL, "the status is at http://%.*s:%s/api/status",
               (int)(strrchr(text, ':') - text), text, port);
        return FL_OK;
    }
    fl_error_set(err, "cannot listen on %s: %m; choose another http.listen, or stop what is using it", text);
    if (*fd >= 0)
        close(*fd);
    return FL_ERR_IO;
}

fl_status fl_http_start(fl_http **out, const fl_http_spec *spec, fl_service *service, fl_error *err)
{
    *out = NULL;
    if (!spec->listen)
        return FL_OK;
    int fd;
    FL_TRY(listen_on(spec->listen, &fd, err));
    fl_http *http = malloc(sizeof *http);
    if (http)
        *http = (fl_http){ .service = service, .token = spec->token ? strdup(spec->token) : NULL };
    if (http && (http->token || !spec->token))
        http->daemon = MHD_start_daemon(
            MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
            take_request, http, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
            MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!http || !http->daemon) {
        close(fd);
        fl_http_stop(http);
        return fl_fail_memory(err);
    }
    *out = http;
    return FL_OK;
}

void fl_http_stop(fl_http *http)
{
    if (!http)
        return;
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    free(http->token);
    free(http);
}
