#include "media/retention.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "media/pattern.h"

typedef struct {
    const char *path;
    double modified, bytes;
} segment;

static int older_first(const void *a, const void *b)
{
    const segment *left = a, *right = b;
    return left->modified != right->modified ? (left->modified < right->modified ? -1 : 1)
                                             : strcmp(left->path, right->path);
}

/* Also the folders that the pattern has made for it, once they are empty. */
static bool delete_segment(const char *pattern, const char *path)
{
    if (unlink(path) != 0 && errno != ENOENT)
        return false;
    fl_path folder;
    snprintf(folder.text, sizeof folder.text, "%s", path);
    const char *field = strchr(pattern, '%');
    while (field[1] == '%')
        field = strchr(field + 2, '%');
    /* Slashes in a row count once, since glob drops some of them. */
    for (; (field = strchr(field, '/')); field += strspn(field, "/")) {
        char *end = strrchr(folder.text, '/');
        while (end > folder.text && end[-1] == '/')
            end--;
        *end = '\0';
        rmdir(folder.text);
    }
    return true;
}

fl_status fl_retain(const char *pattern, fl_retention retention, fl_error *err)
{
    glob_t found = { 0 };
    fl_pattern_find(&found, pattern);
    segment *segments = calloc(found.gl_pathc + 1, sizeof *segments);
    fl_status status = segments ? FL_OK : fl_fail_memory(err);
    size_t count = 0;
    double bytes = 0;
    for (size_t i = 0; segments && i < found.gl_pathc; i++) {
        struct stat file;
        if (lstat(found.gl_pathv[i], &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        bytes += (double)file.st_size;
        if (!retention.spared || strcmp(found.gl_pathv[i], retention.spared) != 0)
            segments[count++] = (segment){ found.gl_pathv[i],
                                           (double)file.st_mtim.tv_sec + (double)file.st_mtim.tv_nsec * 1e-9,
                                           (double)file.st_size };
    }
    if (segments)
        qsort(segments, count, sizeof *segments, older_first);
    const double now = fl_wall_now();
    for (size_t i = 0; i < count; i++) {
        if ((retention.max_age == 0 || now - segments[i].modified <= retention.max_age) &&
            (retention.max_bytes == 0 || bytes <= retention.max_bytes))
            break;
        /* One that cannot be deleted counts as gone, or newer ones would have to pay for it. */
        bytes -= segments[i].bytes;
        if (!delete_segment(pattern, segments[i].path) && status == FL_OK)
            status = fl_fail(err, FL_ERR_IO,
                             "cannot delete the old segment '%s': %m; check its folder's permissions",
                             segments[i].path);
    }
    free(segments);
    globfree(&found);
    return status;
}
