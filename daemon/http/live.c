/* One viewer's stream: the broadcast's packets, in a container that begins when the viewer does. */
#include "http/pages.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "media/memory_muxer.h"

/* Long enough for a pipeline to start again, and over before the server cuts an idle connection. */
static const double SILENCE_SECONDS = 8;

typedef struct {
    fl_flow base;
    fl_viewer viewer;
    fl_memory_muxer *muxer;
    double ends; /* Unless a packet comes. */
} live_flow;

static fl_packet *await_packet(live_flow *f)
{
    return fl_queue_pop(&f->viewer.packets, fl_now() + FL_WAIT_SLICE_SECONDS);
}

static bool has_ended(live_flow *f)
{
    return fl_queue_has_ended(&f->viewer.packets) || fl_now() > f->ends;
}

static ssize_t read_live(fl_flow *base, char *to, size_t most)
{
    live_flow *f = (live_flow *)base;
    const size_t bytes = fl_memory_muxer_read(f->muxer, to, most);
    if (bytes > 0)
        return (ssize_t)bytes;
    fl_packet *packet = await_packet(f);
    if (!packet)
        return has_ended(f) ? -1 : 0;
    fl_error unused;
    const fl_status status = fl_memory_muxer_write(f->muxer, packet, &unused);
    fl_packet_free(packet);
    f->ends = fl_now() + SILENCE_SECONDS;
    return status == FL_OK ? 0 : -1;
}

static void close_live(fl_flow *base)
{
    live_flow *f = (live_flow *)base;
    fl_memory_muxer_close(f->muxer);
    fl_viewer_leave(&f->viewer);
    free(f);
}

/* The status line waits for the first picture, so that a viewer is told why there is none. */
static int begin(fl_request *request, live_flow *f, const fl_view *view, const fl_live_form *form)
{
    static const fl_output_spec spec = { "the stream" };
    fl_packet *first = NULL;
    while (!first && !has_ended(f) && !request->site->is_closing)
        first = await_packet(f);
    if (!first && !fl_queue_has_ended(&f->viewer.packets))
        return fl_refuse_for_no_picture(request, view);
    if (!first)
        return fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Cannot encode the stream: %s.",
                         fl_viewer_failure(&f->viewer)->text);
    fl_error err;
    fl_status status =
        fl_memory_muxer_open(&f->muxer, fl_viewer_layout(&f->viewer, form), &spec, form->options, &err);
    if (status == FL_OK)
        status = fl_memory_muxer_write(f->muxer, first, &err);
    fl_packet_free(first);
    f->ends = fl_now() + SILENCE_SECONDS;
    return status == FL_OK
               ? MHD_HTTP_OK
               : fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Cannot begin the stream: %s.", err.text);
}

static int answer(fl_request *request, fl_view *view, const fl_live_form *form)
{
    fl_error err;
    live_flow *f = malloc(sizeof *f);
    if (f)
        *f = (live_flow){ { read_live, close_live }, .ends = fl_now() + FL_PICTURE_WAIT_SECONDS };
    if ((f ? fl_viewer_join(&f->viewer, &request->site->broadcasts, view, form->codec, &err)
           : fl_fail_memory(&err)) != FL_OK) {
        free(f);
        return fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Cannot begin the stream: %s.", err.text);
    }
    const int code = begin(request, f, view, form);
    request->type = form->type;
    if (code == MHD_HTTP_OK)
        return fl_reply_with_flow(request, &f->base);
    close_live(&f->base);
    return code;
}

int fl_page_live(fl_request *request)
{
    const char *extension = strrchr(request->rest, '.');
    const fl_live_form *form = NULL;
    for (int i = 0; extension && i < FL_LIVE_FORMS; i++)
        form = strcmp(fl_live_forms[i].extension, extension) == 0 ? &fl_live_forms[i] : form;
    if (!form)
        return fl_refuse(request, MHD_HTTP_NOT_FOUND, "A stream is at /live/NAME.mp4, .ts or .mjpeg.");
    fl_view *view;
    int code = fl_request_hold_view(request, &view);
    if (code != MHD_HTTP_OK)
        return code;
    code = answer(request, view, form);
    fl_view_release(view);
    return code;
}
