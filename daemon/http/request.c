/* What several routes do with a request. */
#include "http/pages.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

/* Fewer than the connections, so that viewers cannot lock out the status and the probes. */
enum { MAX_STREAMS = 200, BLOCK_BYTES = 64 * 1024 };

int fl_refuse(fl_request *request, int code, const char *format, ...)
{
    fl_error reason, printable;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    fl_make_printable(printable.text, sizeof printable.text, reason.text);
    fprintf(request->body, "%s\n", printable.text);
    return code;
}

const char *fl_request_argument(const fl_request *request, const char *key)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, key);
}

int fl_request_hold_view(fl_request *request, fl_view **view)
{
    fl_error name;
    fl_condition input;
    fl_error_set(&name, "%.*s", (int)(strrchr(request->rest, '.') - request->rest), request->rest);
    *view = fl_service_hold_view(request->site->service, name.text, &input);
    if (!*view)
        return fl_refuse(request, MHD_HTTP_NOT_FOUND, "There is no pipeline '%.80s'; /api/status lists them.",
                         name.text);
    if (fl_view_is_open(*view))
        return MHD_HTTP_OK;
    fl_view_release(*view);
    return fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "'%s' has no picture, since it is %s%s%s.",
                     name.text, fl_state_names[input.state], input.reason.text[0] ? ": " : "",
                     input.reason.text);
}

int fl_refuse_for_no_picture(fl_request *request, const fl_view *view)
{
    return fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                     "'%s' has given no picture in %d s; /api/status may say why.", fl_view_name(view),
                     FL_PICTURE_WAIT_SECONDS);
}

static ssize_t read_flow(void *context, uint64_t position, char *to, size_t most)
{
    (void)position;
    fl_flow *flow = context;
    ssize_t bytes = 0;
    while (bytes == 0 && !flow->site->is_closing)
        bytes = flow->read(flow, to, most);
    return bytes > 0 ? bytes : MHD_CONTENT_READER_END_OF_STREAM;
}

static void close_flow(void *context)
{
    fl_flow *flow = context;
    flow->site->streams--;
    flow->close(flow);
}

int fl_reply_with_flow(fl_request *request, fl_flow *flow)
{
    flow->site = request->site;
    const bool has_room = ++flow->site->streams <= MAX_STREAMS;
    if (has_room)
        request->stream =
            MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_flow, flow, close_flow);
    if (request->stream)
        return MHD_HTTP_OK;
    close_flow(flow);
    return has_room ? fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Out of memory.")
                    : fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                                "%d streams are open, which is the limit; for more viewers, publish to a "
                                "server such as MediaMTX.",
                                MAX_STREAMS);
}
