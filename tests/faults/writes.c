/* Writes to files, but for the log, find the disk full; ours after half of their bytes. Defining `write` here
 * catches libav's too. */
#include "faults/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool finds_disk_full(int fd)
{
    struct stat file;
    const bool fails = fd != STDERR_FILENO &&
                       (fd == AT_FDCWD || (fstat(fd, &file) == 0 && S_ISREG(file.st_mode))) &&
                       is_to_fail(WRITE);
    if (fails)
        errno = ENOSPC;
    return fails;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
ssize_t write(int fd, const void *data, size_t bytes)
{
    return finds_disk_full(fd) ? -1 : syscall(SYS_write, fd, data, bytes);
}

WRAP(ssize_t, pwrite64, (int fd, const void *data, size_t bytes, off_t place))
{
    if (!finds_disk_full(fd))
        return real_pwrite64(fd, data, bytes, place);
    real_pwrite64(fd, data, bytes / 2, place);
    return -1;
}

static bool loses_buffer(FILE *stream)
{
    const bool fails = __fpending(stream) > 0 && finds_disk_full(fileno(stream));
    if (fails) {
        syscall(SYS_write, fileno(stream), stream->_IO_write_base, __fpending(stream) / 2);
        __fpurge(stream);
    }
    return fails;
}

WRAP(int, fflush, (FILE * stream))
{
    return loses_buffer(stream) ? EOF : real_fflush(stream);
}

WRAP(int, fclose, (FILE * stream))
{
    const bool fails = loses_buffer(stream);
    return real_fclose(stream) == 0 && !fails ? 0 : EOF;
}

WRAP(int, renameat2, (int from_folder, const char *from, int to_folder, const char *to, unsigned flags))
{
    return finds_disk_full(AT_FDCWD) ? -1 : real_renameat2(from_folder, from, to_folder, to, flags);
}
