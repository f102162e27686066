#include "pipeline/json.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

json_t *fl_json_text(const char *text)
{
    char printable[PATH_MAX];
    fl_make_printable(printable, sizeof printable, text);
    json_t *string = json_string(printable);
    for (char *c = printable; !string && *c; c++)
        *c = *c & 0x80 ? (char)'?' : *c;
    return string ? string : json_string(printable);
}

json_t *fl_json_reason(const fl_error *reason)
{
    return reason->text[0] ? fl_json_text(reason->text) : json_null();
}

static void drop_if_failed(json_t **whole, int code)
{
    if (code != 0) {
        json_decref(*whole);
        *whole = NULL;
    }
}

void fl_json_append(json_t **array, json_t *item)
{
    drop_if_failed(array, json_array_append_new(*array, item));
}

void fl_json_set(json_t **object, const char *key, json_t *item)
{
    drop_if_failed(object, json_object_set_new(*object, key, item));
}

void fl_json_set_if_given(json_t **object, const char *key, const char *text)
{
    if (text)
        fl_json_set(object, key, json_string(text));
}

/* json_dumps may leave part of a key out when memory runs out, and not say so. */
char *fl_json_dump(const json_t *value, size_t flags)
{
    const size_t length = json_dumpb(value, NULL, 0, flags);
    char *text = length ? calloc(length + 1, 1) : NULL;
    if (text && json_dumpb(value, text, length, flags) == length)
        return text;
    free(text);
    return NULL;
}

fl_status fl_json_write_line(FILE *stream, json_t *value, fl_error *err)
{
    char *line = fl_json_dump(value, JSON_REAL_PRECISION(9));
    json_decref(value);
    if (!line)
        return fl_fail_memory(err);
    flockfile(stream);
    const fl_status status = fprintf(stream, "%s\n", line) >= 0 && fflush(stream) == 0
                                 ? FL_OK
                                 : fl_fail(err, FL_ERR_IO, "cannot write the JSON: %m; write it elsewhere");
    funlockfile(stream);
    free(line);
    return status;
}

fl_status fl_json_writer_open(fl_json_writer *writer, const char *path, bool makes_folders, fl_error *err)
{
    *writer = (fl_json_writer){ 0 };
    if (strcmp(path, "-") == 0) {
        writer->stream = stdout;
        return FL_OK;
    }
    FL_TRY(fl_output_file_begin(&writer->file, path, true, makes_folders, err));
    writer->stream = fopen(fl_output_file_writing_path(&writer->file), "we");
    return writer->stream ? FL_OK : fl_fail(err, FL_ERR_IO, "cannot write '%s': %m", path);
}

fl_status fl_json_writer_finish(fl_json_writer *writer, fl_error *err)
{
    return fl_output_file_commit(&writer->file, err);
}

void fl_json_writer_close(fl_json_writer *writer)
{
    if (writer->stream && writer->stream != stdout)
        fclose(writer->stream);
    fl_output_file_close(&writer->file);
}
