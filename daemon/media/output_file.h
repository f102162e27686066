/* A file that appears under its name only when it is complete. Until then it is a hidden file beside it, so a
 * failure damages nothing. Devices and named pipes are written in place. Threads: one at a time. */
#pragma once

#include "base/status.h"

typedef struct {
    char *path;         /* Where it ends up, with links followed. */
    char *partial_path; /* What is being written; NULL if that is `path` itself. */
    bool overwrite;
} fl_output_file;

/* Whether a file could be made there, as far as can be told beforehand. */
FL_MUST_USE fl_status fl_output_file_check(const char *path, bool overwrite, bool makes_folders,
                                           fl_error *err);

/* Whether the folder, or else the nearest above it that exists, can be written to. */
FL_MUST_USE fl_status fl_output_folder_check(const char *path, fl_error *err);

/* On success or not, fl_output_file_close follows. */
FL_MUST_USE fl_status fl_output_file_begin(fl_output_file *file, const char *path, bool overwrite,
                                           bool makes_folders, fl_error *err);
const char *fl_output_file_writing_path(const fl_output_file *file);
FL_MUST_USE fl_status fl_output_file_commit(fl_output_file *file, fl_error *err);
/* Removes what was written, unless it was committed. */
void fl_output_file_close(fl_output_file *file);

/* Whether two paths lead to one file, or would once it is made. */
bool fl_same_file(const char *a, const char *b);

/* Makes the folders that lead to a file. A failure shows when the file is made. */
void fl_make_folders_for(const char *path);
