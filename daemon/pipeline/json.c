#include "pipeline/json.h"

#include <limits.h>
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

fl_status fl_json_write_line(FILE *stream, json_t *value, fl_error *err)
{
    if (!value)
        return fl_fail_memory(err);
    flockfile(stream);
    const bool written = json_dumpf(value, stream, JSON_REAL_PRECISION(9)) == 0 &&
                         fputc('\n', stream) != EOF && fflush(stream) == 0;
    const fl_status status =
        written ? FL_OK : fl_fail(err, FL_ERR_IO, "cannot write the JSON: %m; write it elsewhere");
    funlockfile(stream);
    json_decref(value);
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
