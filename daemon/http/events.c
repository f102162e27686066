/* The bulletin as server-sent events. */
#include "http/pages.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "pipeline/json.h"

/* Only a write shows that a reader has gone, and it keeps a quiet connection from timing out. */
static const double HEARTBEAT_SECONDS = 2;

typedef struct {
    fl_flow base;
    fl_bulletin *bulletin;
    int64_t seen;
    json_t *pipeline; /* NULL for all. */
    char *message;
    size_t length, sent;
    double heartbeat_due;
} event_flow;

static bool write_message(event_flow *f, json_t *event)
{
    fl_error unused;
    free(f->message);
    f->message = NULL;
    f->sent = 0;
    f->heartbeat_due = fl_now() + HEARTBEAT_SECONDS;
    FILE *stream = open_memstream(&f->message, &f->length);
    if (!stream)
        return false;
    fprintf(stream, event ? "id: %lld\ndata: " : ":\n", (long long)f->seen);
    const bool is_written = !event || fl_json_write_line(stream, json_incref(event), &unused) == FL_OK;
    fputc('\n', stream);
    return fclose(stream) == 0 && is_written;
}

static bool await_message(event_flow *f)
{
    json_t *event = fl_bulletin_read(f->bulletin, &f->seen, fl_now() + FL_WAIT_SLICE_SECONDS);
    const bool is_wanted =
        event && (!f->pipeline || json_equal(f->pipeline, json_object_get(event, "pipeline")));
    const bool is_sound =
        (!is_wanted && fl_now() < f->heartbeat_due) || write_message(f, is_wanted ? event : NULL);
    json_decref(event);
    return is_sound;
}

static ssize_t read_events(fl_flow *base, char *to, size_t most)
{
    event_flow *f = (event_flow *)base;
    if (f->sent == f->length && !await_message(f))
        return -1;
    const size_t bytes = f->length - f->sent < most ? f->length - f->sent : most;
    memcpy(to, f->message + f->sent, bytes);
    f->sent += bytes;
    return (ssize_t)bytes;
}

static void close_events(fl_flow *base)
{
    event_flow *f = (event_flow *)base;
    json_decref(f->pipeline);
    free(f->message);
    free(f);
}

int fl_page_events(fl_request *request)
{
    fl_bulletin *bulletin = fl_service_bulletin(request->site->service);
    const int64_t latest = fl_bulletin_latest(bulletin);
    const char *after = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, "Last-Event-ID"),
               *pipeline = fl_request_argument(request, "pipeline");
    after = after ? after : fl_request_argument(request, "after");
    if (after && (!*after || after[strspn(after, "0123456789")]))
        return fl_refuse(request, MHD_HTTP_BAD_REQUEST,
                         "'%.40s' is no event's id; use after=0 for all that are kept.", after);
    event_flow *f = malloc(sizeof *f);
    if (!f)
        return fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Out of memory.");
    const int64_t seen = after ? strtoll(after, NULL, 10) : latest;
    /* An id from the future is one from before a restart. */
    *f = (event_flow){ { read_events, close_events },
                       bulletin,
                       seen > latest ? 0 : seen,
                       pipeline ? fl_json_text(pipeline) : NULL };
    return fl_reply_with_flow(request, &f->base);
}
