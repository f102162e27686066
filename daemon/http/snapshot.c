/* A pipeline's next picture, as a JPEG. */
#include "http/pages.h"

#include <string.h>

#include "base/clock.h"

typedef struct {
    int width;
} query;

static const fl_option width_option = { FL_OPTION_INT(query, width), .min = 16, .max = 8192 };

static fl_view_frame *await_frame(const fl_site *site, fl_view *view)
{
    const double deadline = fl_now() + FL_PICTURE_WAIT_SECONDS;
    fl_watch watch = fl_watch_begin(view);
    fl_view_frame *frame = NULL;
    while (!frame && !site->is_closing && fl_now() < deadline)
        frame = fl_watch_next(&watch, fl_now() + FL_WAIT_SLICE_SECONDS);
    fl_watch_end(&watch);
    return frame;
}

static fl_status encode(fl_preview *preview, const fl_preview_request *request, const fl_view_frame *frame,
                        FILE *body, fl_error *err)
{
    fl_packet *packet;
    FL_TRY(fl_preview_open(preview, request, frame, err));
    FL_TRY(fl_preview_send(preview, frame, 0, true, err));
    FL_TRY(fl_encoder_send(preview->encoder, NULL, false, err));
    FL_TRY(fl_encoder_receive(preview->encoder, &packet, err));
    const fl_packet_info jpeg = fl_packet_describe(packet);
    fwrite(jpeg.data, 1, (size_t)jpeg.bytes, body);
    fl_packet_free(packet);
    return FL_OK;
}

static int answer(fl_request *request, fl_view *view, int width)
{
    fl_view_frame *frame = await_frame(request->site, view);
    if (!frame)
        return fl_refuse_for_no_picture(request, view);
    fl_preview preview = { 0 };
    fl_error err = { "the encoder gave nothing" };
    const fl_status status =
        encode(&preview, &(fl_preview_request){ fl_view_name(view), FL_PREVIEW_JPEG, width }, frame,
               request->body, &err);
    fl_preview_close(&preview);
    fl_view_frame_release(frame);
    return status == FL_OK
               ? MHD_HTTP_OK
               : fl_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "Cannot make the snapshot: %s.", err.text);
}

int fl_page_snapshot(fl_request *request)
{
    const char *extension = strrchr(request->rest, '.'), *width = fl_request_argument(request, "width");
    query wanted = { 0 };
    fl_error err;
    if (!extension || strcmp(extension, ".jpg") != 0)
        return fl_refuse(request, MHD_HTTP_NOT_FOUND, "A snapshot is at /snapshot/NAME.jpg.");
    if (width && fl_option_set(&width_option, &wanted, width, &err) != FL_OK)
        return fl_refuse(request, MHD_HTTP_BAD_REQUEST, "The width%s.", err.text);
    fl_view *view;
    int code = fl_request_hold_view(request, &view);
    if (code != MHD_HTTP_OK)
        return code;
    code = answer(request, view, wanted.width);
    fl_view_release(view);
    return code;
}
