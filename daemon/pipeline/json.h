/* JSON on its way out, one line for each value. Threads: any; lines from several do not mix. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "media/output_file.h"

/* Users' text as a JSON string: without passwords, and readable even if it is not UTF-8. */
json_t *fl_json_text(const char *text);
/* The same, or null if the reason is empty. */
json_t *fl_json_reason(const fl_error *reason);

/* These take the item over. If memory runs out, the whole becomes NULL, as it does in json_pack. */
void fl_json_append(json_t **array, json_t *item);
void fl_json_set(json_t **object, const char *key, json_t *item);
/* Leaves the key out for NULL. json_pack's "s*" would do so also when memory runs out, and not say it. */
void fl_json_set_if_given(json_t **object, const char *key, const char *text);

/* Text that the caller frees, with Jansson's flags. NULL if memory ran out. */
char *fl_json_dump(const json_t *value, size_t flags);
/* Takes the value over; NULL counts as running out of memory. */
FL_MUST_USE fl_status fl_json_write_line(FILE *stream, json_t *value, fl_error *err);

/* Standard output for "-", or else a file that replaces an older one when it is finished. */
typedef struct {
    FILE *stream;
    fl_output_file file;
} fl_json_writer;

/* On success or not, fl_json_writer_close follows. It takes a zeroed writer too. */
FL_MUST_USE fl_status fl_json_writer_open(fl_json_writer *writer, const char *path, bool makes_folders,
                                          fl_error *err);
FL_MUST_USE fl_status fl_json_writer_finish(fl_json_writer *writer, fl_error *err);
void fl_json_writer_close(fl_json_writer *writer);
