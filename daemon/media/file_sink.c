/* A file that gets its name when it is complete, or a pipe. */
#include "media/muxer.h"

#include <libavutil/avstring.h>
#include <stdlib.h>

#include "media/output_file.h"

typedef struct {
    fl_sink base;
    fl_muxer muxer;
    fl_output_file file;
} file_sink;

static fl_status write_packet(fl_sink *base, fl_packet *packet, fl_error *err)
{
    return fl_check_written(base->request.spec->url,
                            fl_muxer_write(&((file_sink *)base)->muxer, packet, true), err);
}

static fl_status finish(fl_sink *base, fl_error *err)
{
    file_sink *sink = (file_sink *)base;
    const char *url = base->request.spec->url;
    fl_av_forget();
    FL_TRY(fl_check_written(url, av_write_trailer(sink->muxer.context), err));
    FL_TRY(fl_check_written(url, avio_closep(&sink->muxer.context->pb), err));
    return fl_output_file_commit(&sink->file, err);
}

static void close_sink(fl_sink *base)
{
    file_sink *sink = (file_sink *)base;
    if (sink->muxer.context)
        avio_closep(&sink->muxer.context->pb);
    fl_muxer_free(&sink->muxer);
    fl_output_file_close(&sink->file);
    free(sink);
}

static fl_status open_file(file_sink *sink, fl_error *err)
{
    const fl_output_spec *spec = sink->base.request.spec;
    AVFormatContext *context = sink->muxer.context;
    const bool is_path = fl_url_is_path(spec->url);
    if (context->oformat->flags & AVFMT_NOFILE)
        return FL_OK;
    if (is_path)
        FL_TRY(fl_output_file_begin(&sink->file, spec->url, spec->overwrite, spec->makes_folders, err));
    context->url =
        is_path ? av_asprintf("file:%s", fl_output_file_writing_path(&sink->file)) : av_strdup("pipe:1");
    if (!context->url)
        return fl_fail_memory(err);
    fl_av_forget();
    return fl_check_written(spec->url, avio_open(&context->pb, context->url, AVIO_FLAG_WRITE), err);
}

fl_status fl_file_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err)
{
    file_sink *sink = malloc(sizeof *sink);
    if (!sink)
        return fl_fail_memory(err);
    *sink = (file_sink){ { *request, true, write_packet, finish, close_sink } };
    *out = &sink->base;
    FL_TRY(fl_muxer_create(&sink->muxer, &sink->base.request, "", err));
    FL_TRY(open_file(sink, err));
    AVFormatContext *context = sink->muxer.context;
    if (request->target->is_y4m)
        context->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL; /* For more than 8 bits. */
    /* A plain MP4 has to go back to its start. */
    if (context->pb && !context->pb->seekable && av_match_name(context->oformat->name, "mp4,mov,ipod"))
        FL_TRY(fl_av_set_default(&sink->muxer.options, "movflags",
                                 "frag_keyframe+delay_moov+default_base_moof", err));
    size_t size;
    if (fl_av_side_data(context->streams[0], AV_PKT_DATA_ICC_PROFILE, &size))
        FL_TRY(fl_av_set_default(&sink->muxer.options, "movflags", "+write_colr+prefer_icc", err));
    int code;
    FL_TRY(fl_muxer_write_header(&sink->muxer, &code, err));
    return fl_check_written(request->spec->url, code, err);
}
