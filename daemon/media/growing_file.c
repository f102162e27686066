#include "media/growing_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "media/output_file.h"

static int write_at(int fd, const uint8_t *data, size_t bytes, int64_t position)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t written = pwrite(fd, data + done, bytes - done, (off_t)(position + done));
        if (written < 0 && errno != EINTR)
            return AVERROR(errno);
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

static int create(fl_growing_file *file)
{
    fl_output_file hidden;
    fl_error err;
    if (!file->may_replace)
        file->path = fl_path_unused(file->path.text);
    errno = EIO;
    if (fl_output_file_begin(&hidden, file->path.text, file->may_replace, file->makes_folders, &err) == FL_OK)
        file->fd = open(fl_output_file_writing_path(&hidden), O_WRONLY | O_CLOEXEC);
    int code = file->fd < 0 ? AVERROR(errno) : write_at(file->fd, file->pending, file->pending_bytes, 0);
    if (code >= 0 && fl_output_file_commit(&hidden, &err) != FL_OK)
        code = AVERROR(errno);
    fl_output_file_close(&hidden);
    return code;
}

static int commit(fl_growing_file *file)
{
    const int code = file->committed == 0
                         ? create(file)
                         : write_at(file->fd, file->pending, file->pending_bytes, file->committed);
    if (code < 0)
        return file->committed > 0 && ftruncate(file->fd, file->committed) != 0 ? AVERROR(errno) : code;
    file->committed += file->pending_bytes;
    file->pending_bytes = 0;
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libav fixes the type.
static int take_bytes(void *opaque, fl_av_written *data, int size)
{
    fl_growing_file *file = opaque;
    const int64_t position = file->position;
    file->position += size;
    if (position < file->committed) {
        /* A trailer points the header at what it has added, so that must be there first. */
        const int code = commit(file);
        return code < 0 ? code : write_at(file->fd, data, (size_t)size, position);
    }
    const size_t end = (size_t)(file->position - file->committed);
    uint8_t *pending = av_fast_realloc(file->pending, &file->capacity, end);
    if (!pending)
        return AVERROR(ENOMEM);
    file->pending = pending;
    memcpy(pending + (position - file->committed), data, (size_t)size);
    file->pending_bytes = FFMAX(file->pending_bytes, end);
    return size;
}

static int64_t seek(void *opaque, int64_t offset, int whence)
{
    fl_growing_file *file = opaque;
    if (whence == AVSEEK_SIZE)
        return file->committed + file->pending_bytes;
    return whence == SEEK_SET ? file->position = offset : AVERROR(EINVAL);
}

int fl_growing_file_open(fl_growing_file *file)
{
    file->fd = -1;
    file->io = fl_av_io_create(file, take_bytes, seek);
    return file->io ? 0 : AVERROR(ENOMEM);
}

unsigned fl_growing_file_pending(fl_growing_file *file)
{
    avio_flush(file->io);
    return file->pending_bytes;
}

int fl_growing_file_commit(fl_growing_file *file)
{
    avio_flush(file->io);
    return file->io->error < 0 ? file->io->error : commit(file);
}

void fl_growing_file_close(fl_growing_file *file)
{
    if (!file->io)
        return;
    if (file->fd >= 0)
        close(file->fd);
    fl_av_io_free(&file->io);
    av_freep(&file->pending);
}
