#include "media/sink.h"

#include "media/muxer.h"

fl_status fl_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err)
{
    static fl_status (*const openers[])(fl_sink **, const fl_sink_request *, fl_error *) = {
        [FL_TARGET_FILE] = fl_file_sink_open,         [FL_TARGET_RECORDING] = fl_recording_sink_open,
        [FL_TARGET_PLAYLIST] = fl_playlist_sink_open, [FL_TARGET_NETWORK] = fl_network_sink_open,
        [FL_TARGET_PICTURES] = fl_pictures_sink_open,
    };
    fl_sink *sink = NULL;
    const fl_status status = openers[request->target->kind](&sink, request, err);
    if (status == FL_OK)
        *out = sink;
    else if (sink)
        sink->close(sink);
    return status;
}
