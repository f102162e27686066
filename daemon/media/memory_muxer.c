#include "media/memory_muxer.h"

#include <libavutil/fifo.h>
#include <stdlib.h>

#include "media/muxer.h"

struct fl_memory_muxer {
    fl_sink_request request;
    fl_muxer muxer;
    AVIOContext *io;
    AVFifo *unread;
};

// NOLINTNEXTLINE(readability-non-const-parameter): libav fixes the type.
static int take_bytes(void *unread, fl_av_written *data, int size)
{
    const int code = av_fifo_write(unread, data, (size_t)size);
    return code < 0 ? code : size;
}

static fl_status set_up(fl_memory_muxer *m, const char *options, fl_error *err)
{
    m->unread = av_fifo_alloc2(0, 1, AV_FIFO_FLAG_AUTO_GROW);
    m->io = m->unread ? fl_av_io_create(m->unread, take_bytes, NULL) : NULL;
    if (!m->io)
        return fl_fail_memory(err);
    av_fifo_auto_grow_limit(m->unread, INT_MAX);
    FL_TRY(fl_muxer_create(&m->muxer, &m->request, options, err));
    m->muxer.context->pb = m->io;
    m->muxer.starts_at_zero = true;
    int code;
    FL_TRY(fl_muxer_write_header(&m->muxer, &code, err));
    return fl_check_written(m->request.spec->url, code, err);
}

fl_status fl_memory_muxer_open(fl_memory_muxer **out, const fl_layout *layout, const fl_output_spec *spec,
                               const char *options, fl_error *err)
{
    fl_memory_muxer *m = calloc(1, sizeof *m);
    if (!m)
        return fl_fail_memory(err);
    m->request = (fl_sink_request){ .spec = spec, .layout = layout };
    const fl_status status = set_up(m, options, err);
    if (status == FL_OK)
        *out = m;
    else
        fl_memory_muxer_close(m);
    return status;
}

void fl_memory_muxer_close(fl_memory_muxer *m)
{
    if (!m)
        return;
    fl_muxer_free(&m->muxer);
    fl_av_io_free(&m->io);
    av_fifo_freep2(&m->unread);
    free(m);
}

fl_status fl_memory_muxer_write(fl_memory_muxer *m, fl_packet *packet, fl_error *err)
{
    const int code = fl_muxer_write(&m->muxer, packet, false);
    avio_flush(m->io);
    return fl_check_written(m->request.spec->url, code < 0 ? code : m->io->error, err);
}

size_t fl_memory_muxer_read(fl_memory_muxer *m, void *to, size_t most)
{
    const size_t bytes = FFMIN(av_fifo_can_read(m->unread), most);
    av_fifo_read(m->unread, to, bytes);
    return bytes;
}
