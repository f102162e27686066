#include "media/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/url.h"

static bool same_inode(const char *a, const char *b, bool regular_only)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino && (!regular_only || S_ISREG(first.st_mode));
}

bool fl_same_file(const char *a, const char *b)
{
    if (access(a, F_OK) == 0)
        return same_inode(a, b, true);
    return strcmp(a, b) == 0 || (strcmp(fl_path_name(a), fl_path_name(b)) == 0 &&
                                 same_inode(fl_path_folder(a).text, fl_path_folder(b).text, false));
}

static fl_status refuse_existing(const char *path, fl_error *err)
{
    return fl_fail(err, FL_ERR_USAGE,
                   "'%s' exists; choose another name, or allow it with --overwrite (in a config, "
                   "overwrite = true)",
                   path);
}

fl_status fl_output_file_check(const char *path, bool overwrite, bool makes_folders, fl_error *err)
{
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    if (exists && S_ISDIR(file.st_mode))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is a folder; name a file in it", path);
    if (exists && !S_ISREG(file.st_mode))
        return FL_OK;
    if (!overwrite && lstat(path, &file) == 0)
        return refuse_existing(path, err);
    if (exists && access(path, W_OK) != 0)
        return fl_fail(err, FL_ERR_IO, "cannot replace '%s': %m; change its permissions", path);
    if (access(fl_path_folder(path).text, W_OK) != 0 && !(errno == ENOENT && makes_folders))
        return fl_fail(err, FL_ERR_IO, "cannot write '%s': %m; check that its folder exists and is writable",
                       path);
    return FL_OK;
}

fl_status fl_output_folder_check(const char *path, fl_error *err)
{
    fl_path folder;
    snprintf(folder.text, sizeof folder.text, "%s/", path);
    while (access(folder.text, W_OK) != 0) {
        if (errno != ENOENT || strcmp(folder.text, "./") == 0)
            return fl_fail(err, FL_ERR_IO, "cannot write into '%s': %m; choose another folder", path);
        folder.text[strlen(folder.text) - 1] = '\0';
        folder = fl_path_folder(folder.text);
    }
    return FL_OK;
}

void fl_make_folders_for(const char *path)
{
    fl_path folder = fl_path_folder(path);
    for (char *slash = folder.text; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder.text, 0777);
        *slash = '/';
    }
}

fl_status fl_output_file_begin(fl_output_file *file, const char *path, bool overwrite, bool makes_folders,
                               fl_error *err)
{
    static atomic_uint serial;
    *file = (fl_output_file){ .overwrite = overwrite };
    FL_TRY(fl_output_file_check(path, overwrite, makes_folders, err));
    struct stat old;
    const bool exists = stat(path, &old) == 0, in_place = exists && !S_ISREG(old.st_mode);
    file->path = exists && !in_place ? realpath(path, NULL) : strdup(path);
    if (!file->path)
        return fl_fail(err, FL_ERR_IO, "cannot write '%s': %m", path);
    if (in_place)
        return FL_OK;
    if (makes_folders)
        fl_make_folders_for(path);

    for (;;) {
        char *partial;
        if (asprintf(&partial, "%s.framelathe-%d-%u.partial", fl_path_folder(file->path).text, getpid(),
                     serial++) < 0)
            return fl_fail_memory(err);
        /* A private file stays private when it is replaced. */
        const int fd = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            exists ? (old.st_mode & 0777) | 0600 : 0666);
        if (fd >= 0) {
            close(fd);
            file->partial_path = partial;
            return FL_OK;
        }
        const int cause = errno;
        free(partial);
        if (cause != EEXIST)
            return fl_fail(err, FL_ERR_IO, "cannot write '%s': %s; check its folder", path, strerror(cause));
    }
}

const char *fl_output_file_writing_path(const fl_output_file *file)
{
    return file->partial_path ? file->partial_path : file->path;
}

static int put_in_place(const fl_output_file *file)
{
    if (!file->overwrite) {
        const int result = renameat2(AT_FDCWD, file->partial_path, AT_FDCWD, file->path, RENAME_NOREPLACE);
        if (result == 0 || errno != EINVAL)
            return result;
        /* NFS does not know that flag. */
        if (access(file->path, F_OK) == 0) {
            errno = EEXIST;
            return -1;
        }
    }
    return rename(file->partial_path, file->path);
}

fl_status fl_output_file_commit(fl_output_file *file, fl_error *err)
{
    if (!file->partial_path)
        return FL_OK;
    const fl_status status =
        put_in_place(file) == 0
            ? FL_OK
            : fl_fail(err, FL_ERR_IO, "cannot name the result '%s': %m; it is kept as '%s'", file->path,
                      file->partial_path);
    free(file->partial_path);
    file->partial_path = NULL;
    return status;
}

void fl_output_file_close(fl_output_file *file)
{
    if (file->partial_path)
        unlink(file->partial_path);
    free(file->partial_path);
    free(file->path);
    *file = (fl_output_file){ 0 };
}
