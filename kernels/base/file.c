#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static fl_status fail_to_read(const char *path, fl_error *err)
{
    return fl_fail(err, FL_ERR_USAGE, "cannot read '%s': %m; check the path", path);
}

static fl_status read_opened(int file, const char *path, uint8_t *buffer, size_t most, size_t *size,
                             fl_error *err)
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return fail_to_read(path, err);
    if (!S_ISREG(about.st_mode))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is not a plain file; check the path", path);
    for (*size = 0; *size < most;) {
        const ssize_t got = read(file, buffer + *size, most - *size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail_to_read(path, err);
        *size += got > 0 ? got : 0;
    }
    return FL_OK;
}

fl_status fl_file_read_start(const char *path, void *buffer, size_t most, size_t *size, fl_error *err)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return fail_to_read(path, err);
    const fl_status status = read_opened(file, path, buffer, most, size, err);
    close(file);
    return status;
}

fl_status fl_file_read(const char *path, size_t most, fl_bytes *out, fl_error *err)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return fail_to_read(path, err);
    if ((size_t)about.st_size > most)
        return fl_fail(err, FL_ERR_USAGE, "'%s' is too large; use a file of at most %zu KiB", path,
                       most / 1024);
    fl_bytes bytes = { malloc(about.st_size + 1) };
    if (!bytes.data)
        return fl_fail_memory(err);
    const fl_status status = fl_file_read_start(path, bytes.data, about.st_size, &bytes.size, err);
    if (status == FL_OK)
        *out = bytes;
    else
        free(bytes.data);
    return status;
}

fl_status fl_file_read_text(const char *path, size_t most, char **text, fl_error *err)
{
    static const char mark[] = "\xef\xbb\xbf";
    fl_bytes bytes = { 0 };
    FL_TRY(fl_file_read(path, most, &bytes, err));
    if (memchr(bytes.data, 0, bytes.size)) {
        free(bytes.data);
        return fl_fail(err, FL_ERR_USAGE, "'%s' is not plain text; check the path, or save it as UTF-8",
                       path);
    }
    *text = (char *)bytes.data;
    (*text)[bytes.size] = '\0';
    if (strncmp(*text, mark, strlen(mark)) == 0)
        memmove(*text, *text + strlen(mark), bytes.size + 1 - strlen(mark));
    return FL_OK;
}

bool fl_bytes_equal(fl_bytes a, fl_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}
