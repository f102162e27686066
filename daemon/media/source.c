#include "media/source.h"

#include <string.h>

#include "media/libav.h"

static bool is_demo(const fl_input_spec *spec)
{
    return strncmp(spec->url, "demo:", strlen("demo:")) == 0;
}

fl_status fl_source_open(fl_source **out, const fl_source_request *request, fl_error *err)
{
    return (is_demo(request->spec) ? fl_demo_source_open : fl_demuxed_source_open)(out, request, err);
}

fl_status fl_source_check(const fl_input_spec *spec, fl_error *err)
{
    const char *url = spec->url;
    if (spec->loop && (!fl_url_is_path(url) || fl_url_is_device(url)))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is no file, so it cannot loop; leave loop out", url);
    if (fl_url_is_network(url) && !fl_url_has_scheme(url, "rtsp,rtsps") && !avio_find_protocol_name(url))
        return fl_fail(err, FL_ERR_USAGE,
                       "this FFmpeg cannot read '%s'; check the spelling against 'ffmpeg -protocols', or "
                       "install a fuller one",
                       url);
    if (!is_demo(spec))
        return FL_OK;
    fl_source *source;
    FL_TRY(fl_demo_source_open(&source, &(fl_source_request){ spec }, err));
    source->close(source);
    return FL_OK;
}
