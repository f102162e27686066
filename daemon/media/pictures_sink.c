/* Numbered pictures. Each packet is a whole file, which gets its name when it is complete. */
#include "media/muxer.h"

#include <stdlib.h>
#include <unistd.h>

#include "media/numbering.h"
#include "media/output_file.h"

typedef struct {
    fl_sink base;
    long long number;
} pictures_sink;

static fl_status fill(const fl_output_file *file, const fl_packet *packet, fl_error *err)
{
    FILE *stream = fopen(fl_output_file_writing_path(file), "wbe");
    const bool is_written =
        stream && fwrite(packet->data, 1, (size_t)packet->size, stream) == (size_t)packet->size;
    const int cause = errno;
    const bool is_closed = stream && fclose(stream) == 0;
    return fl_check_written(file->path, is_written && is_closed ? 0 : AVERROR(is_written ? errno : cause),
                            err);
}

static fl_status write_packet(fl_sink *base, fl_packet *packet, fl_error *err)
{
    const fl_output_spec *spec = base->request.spec;
    const fl_path path = fl_numbered_path(spec->url, ((pictures_sink *)base)->number++);
    fl_output_file file;
    fl_status status = fl_output_file_begin(&file, path.text, spec->overwrite, true, err);
    if (status == FL_OK)
        status = fill(&file, packet, err);
    if (status == FL_OK)
        status = fl_output_file_commit(&file, err);
    fl_output_file_close(&file);
    base->has_delivered |= status == FL_OK;
    return status;
}

static fl_status finish(fl_sink *base, fl_error *err)
{
    (void)base, (void)err;
    return FL_OK;
}

static void close_sink(fl_sink *base)
{
    free(base);
}

fl_status fl_pictures_sink_open(fl_sink **out, const fl_sink_request *request, fl_error *err)
{
    pictures_sink *sink = malloc(sizeof *sink);
    if (!sink)
        return fl_fail_memory(err);
    *sink = (pictures_sink){ { *request, false, write_packet, finish, close_sink } };
    *out = &sink->base;
    FL_TRY(fl_numbered_start(request->spec, &sink->number, err));
    while (request->is_resumed && access(fl_numbered_path(request->spec->url, sink->number).text, F_OK) == 0)
        sink->number++;
    return FL_OK;
}
