#include "http/server.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "config/address.h"
#include "http/dashboard.h"
#include "http/pages.h"

/* The kernel's own send buffer would hold a stalled viewer's megabytes, and hide the stall for minutes. */
enum { MAX_CONNECTIONS = 256, IDLE_SECONDS = 10, SEND_BUFFER_BYTES = 192 * 1024 };
#define PLAIN_TEXT "text/plain; charset=utf-8"

struct fl_http {
    struct MHD_Daemon *daemon;
    fl_site site;
    char *token; /* NULL on loopback only. */
};

typedef struct {
    const char *path;
    const char *rest; /* An example of what must follow the path, or "". */
    const char *type;
    int (*answer)(fl_request *request);
    bool is_open; /* Probes bring no token, and so learn nothing but a yes or no. */
} route;

static const route routes[] = {
    { "/api/status", "", "application/json", fl_page_status },
    { "/api/events", "", "text/event-stream", fl_page_events },
    { "/snapshot/", "NAME.jpg", "image/jpeg", fl_page_snapshot },
    { "/live/", "NAME.mp4", NULL, fl_page_live },
    { "/metrics", "", "text/plain; version=0.0.4; charset=utf-8", fl_page_metrics },
    { "/healthz", "", PLAIN_TEXT, fl_page_health, true },
    { "/readyz", "", PLAIN_TEXT, fl_page_readiness, true },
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

static const route *find_route(const char *path)
{
    for (const route *r = routes; r < routes + FL_COUNT(routes); r++)
        if ((*r->rest ? strncmp(r->path, path, strlen(r->path)) : strcmp(r->path, path)) == 0)
            return r;
    return NULL;
}

static int answer_with_file(fl_request *request, const char *path)
{
    for (const fl_asset *file = fl_dashboard; file->path; file++) {
        if (strcmp(file->path, path) == 0) {
            request->type = file->type;
            fwrite(file->content, 1, file->bytes, request->body);
            return MHD_HTTP_OK;
        }
    }
    fputs("There is no such page. These exist:\n/\n", request->body);
    for (int i = 0; i < FL_COUNT(routes); i++)
        fprintf(request->body, "%s%s\n", routes[i].path, routes[i].rest);
    return MHD_HTTP_NOT_FOUND;
}

static int answer(const fl_http *http, fl_request *request, const char *path, const char *method)
{
    const route *found = find_route(path);
    if (!http->token && !names_this_host(request->connection))
        return fl_refuse(request, MHD_HTTP_FORBIDDEN,
                         "This daemon answers only to localhost; set http.token_file to use another name.");
    if (http->token && !(found && found->is_open) && !brings_token(request->connection, http->token))
        return fl_refuse(request, MHD_HTTP_UNAUTHORIZED,
                         "Bring the token of http.token_file, as a Bearer token or as a password.");
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return fl_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "Nothing can be changed here; use GET.");
    if (!found)
        return answer_with_file(request, path);
    request->rest = path + strlen(found->path);
    request->type = found->type;
    return found->answer(request);
}

static void add_headers(struct MHD_Response *response, int code, const fl_request *request)
{
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            code == MHD_HTTP_OK ? request->type : PLAIN_TEXT);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:");
    if (request->stream)
        MHD_add_response_header(response, "X-Accel-Buffering", "no"); /* Or nginx would hold it back. */
    if (code == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Basic realm=\"framelathe\"");
    if (code == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
}

static enum MHD_Result respond(fl_http *http, struct MHD_Connection *connection, const char *path,
                               const char *method)
{
    char *text = NULL;
    size_t length;
    fl_request request = { &http->site, connection, .body = open_memstream(&text, &length) };
    if (!request.body)
        return MHD_NO;
    const int code = answer(http, &request, path, method);
    struct MHD_Response *response = request.stream;
    if (fclose(request.body) == 0 && !response)
        response = MHD_create_response_from_buffer(length, text, MHD_RESPMEM_MUST_COPY);
    free(text);
    if (!response)
        return MHD_NO;
    add_headers(response, code, &request);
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
        setsockopt(*fd, SOL_SOCKET, SO_SNDBUF, &(int){ SEND_BUFFER_BYTES }, sizeof(int)) == 0 &&
        bind(*fd, named, address.length) == 0 && listen(*fd, SOMAXCONN) == 0 &&
        getsockname(*fd, named, &address.length) == 0) {
        getnameinfo(named, address.length, NULL, 0, port, sizeof port, NI_NUMERICSERV);
        fl_log(FL_LOG_INFO, NULL, "the dashboard is at http://%.*s:%s/, and the status at /api/status",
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
        *http = (fl_http){ .site = { service, { PTHREAD_MUTEX_INITIALIZER } },
                           .token = spec->token ? strdup(spec->token) : NULL };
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
    http->site.is_closing = true;
    /* Streams get a moment to end in good order, which a stalled one never does. */
    for (const double deadline = fl_now() + 2 * FL_WAIT_SLICE_SECONDS;
         http->site.streams > 0 && fl_now() < deadline;)
        nanosleep(&(struct timespec){ .tv_nsec = 5000000 }, NULL);
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    free(http->token);
    free(http);
}
