#include "config/text.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/url.h"

enum { MAX_INCLUDES = 1000 };

typedef struct {
    fl_config_text *out;
    const char *main_path;
    size_t length, bytes_read;
    int line; /* Of the text so far. */
    int includes, include_depth, bracket_depth;
    char *last_token; /* In the text so far; comments and blanks do not count. */
    fl_error *err;
} reader;

typedef struct {
    const char *path, *at;
    int line;
} position;

#define refuse(r, where, ...)                                                                                \
    (fl_error_set((r)->err, __VA_ARGS__),                                                                    \
     fl_error_prefix((r)->err, "%s:%d: ", (where)->path, (where)->line), FL_ERR_USAGE)

/* `path` as seen from the folder that holds `file`. The caller frees it; NULL if memory ran out. */
static char *path_beside(const char *file, const char *path)
{
    const int folder_length = *path == '/' ? 0 : (int)(fl_path_name(file) - file);
    char *joined;
    return asprintf(&joined, "%.*s%s", folder_length, file, path) < 0 ? NULL : joined;
}

static fl_status start_part(reader *r, const position *where)
{
    fl_text_part *parts = reallocarray(r->out->parts, r->out->part_count + 1, sizeof *parts);
    if (!parts)
        return fl_fail_memory(r->err);
    r->out->parts = parts;
    parts[r->out->part_count] = (fl_text_part){ r->line, where->line, strdup(where->path) };
    return parts[r->out->part_count++].path ? FL_OK : fl_fail_memory(r->err);
}

/* Moves on by `length` bytes, copying them or, for a comment, only their line ends. */
static void pass(reader *r, position *where, size_t length, bool copy)
{
    for (const char *end = where->at + length; where->at < end; where->at++) {
        const bool ends_line = *where->at == '\n';
        r->out->text[r->length++] = copy || ends_line ? *where->at : (char)' ';
        where->line += ends_line;
        r->line += ends_line;
    }
}

static fl_status measure_string(reader *r, const position *where, const char *start, size_t *length)
{
    const char *end = start + 1;
    while (*end && *end != '"' && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    *length = (size_t)(end + 1 - start);
    return *end == '"' ? FL_OK : refuse(r, where, "a string is not closed on its line; add the missing \"");
}

static fl_status measure_token(reader *r, const position *where, size_t *length)
{
    const char *at = where->at;
    *length = 1;
    if (*at == '"') {
        if (r->last_token && *r->last_token == '"')
            return refuse(r, where,
                          "two strings follow each other; put a comma between them, or make them one");
        return measure_string(r, where, at, length);
    }
    if (*at == '\'' || *at & 0x80)
        return refuse(r, where,
                      "a curly or single quote, or another stray character; put text in plain \" quotes");
    if (strchr("({[", *at) && ++r->bracket_depth > FL_MAX_CONFIG_DEPTH)
        return refuse(r, where, "brackets nest more than %d deep; close some", FL_MAX_CONFIG_DEPTH);
    if (strchr(")}]", *at)) {
        r->bracket_depth--;
        if (r->last_token && *r->last_token == ',')
            *r->last_token = ' ';
    }
    while (isalnum((unsigned char)*at) &&
           (isalnum((unsigned char)at[*length]) || (at[*length] && strchr("_.", at[*length]))))
        ++*length;
    if (isdigit((unsigned char)*at)) {
        char *end;
        const double value = strtod(at, &end);
        if (value > INT_MAX)
            return refuse(r, where, "the number %.*s is too large; no key goes above %d", (int)*length, at,
                          INT_MAX);
        if (end < at + *length && *end != 'L')
            return refuse(r, where, "%.*s is not a number; write it as \"%.*s\"", (int)*length, at,
                          (int)*length, at);
    }
    return FL_OK;
}

static fl_status read_file(reader *r, const char *path);

// NOLINTBEGIN(misc-no-recursion): includes nest, to a depth that is checked.
static fl_status include(reader *r, position *where)
{
    const char *name = where->at + strlen("@include");
    size_t length;
    name += strspn(name, " \t");
    if (*name != '"')
        return refuse(r, where, "@include needs a file's name in \" quotes");
    FL_TRY(measure_string(r, where, name, &length));
    if (++r->includes > MAX_INCLUDES || r->include_depth == FL_MAX_CONFIG_DEPTH)
        return refuse(r, where, "too many includes; does a file include itself?");

    char *relative = strndup(name + 1, length - 2),
         *path = relative ? path_beside(r->main_path, relative) : NULL;
    const int parts_before = r->out->part_count;
    r->out->text[r->length++] = '\n';
    r->line++;
    r->include_depth++;
    const fl_status status = path ? read_file(r, path) : fl_fail_memory(r->err);
    r->include_depth--;
    free(relative);
    free(path);
    if (status != FL_OK && r->out->part_count == parts_before)
        fl_error_prefix(r->err, "%s:%d: ", where->path, where->line);
    FL_TRY(status);
    where->at = name + length;
    return start_part(r, where);
}

static fl_status scan(reader *r, position *where)
{
    FL_TRY(start_part(r, where));
    while (*where->at) {
        const char *at = where->at;
        if (*at == '#' || strncmp(at, "//", 2) == 0) {
            pass(r, where, strcspn(at, "\n"), false);
        } else if (strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            if (!end)
                return refuse(r, where, "a comment is never closed; add the missing */");
            pass(r, where, (size_t)(end + 2 - at), false);
        } else if (isspace((unsigned char)*at)) {
            pass(r, where, 1, false);
        } else if (strncmp(at, "@include", strlen("@include")) == 0) {
            FL_TRY(include(r, where));
        } else {
            size_t length;
            FL_TRY(measure_token(r, where, &length));
            r->last_token = r->out->text + r->length;
            pass(r, where, length, true);
        }
    }
    r->out->text[r->length++] = '\n';
    r->line++;
    return FL_OK;
}

static fl_status read_file(reader *r, const char *path)
{
    const size_t room = FL_MAX_CONFIG_BYTES - r->bytes_read;
    char *content = calloc(1, room + 2);
    if (!content)
        return fl_fail_memory(r->err);
    FILE *file = fopen(path, "rbe");
    const size_t length = file ? fread(content, 1, room + 1, file) : 0;
    const char *mark = "\xef\xbb\xbf";

    fl_status status;
    if (!file || ferror(file)) {
        status = fl_fail(r->err, FL_ERR_USAGE, "cannot read the config '%s': %m; check the path", path);
    } else if (length > room) {
        status = fl_fail(r->err, FL_ERR_USAGE, "%s: the config is larger than %d MiB; is it the right file?",
                         path, FL_MAX_CONFIG_BYTES >> 20);
    } else if (strlen(content) < length) {
        status =
            fl_fail(r->err, FL_ERR_USAGE, "%s: this is UTF-16, or not text at all; save it as UTF-8", path);
    } else if (strchr(content, '\r') && !strchr(content, '\n')) {
        status = fl_fail(r->err, FL_ERR_USAGE, "%s: lines end in a bare CR; save it with LF or CRLF", path);
    } else {
        r->bytes_read += length;
        status = scan(r, &(position){ path, content + (strncmp(content, mark, 3) == 0 ? 3 : 0), 1 });
    }
    if (file)
        fclose(file);
    free(content);
    return status;
}
// NOLINTEND(misc-no-recursion)

fl_status fl_config_text_read(fl_config_text *out, const char *path, fl_error *err)
{
    /* Each file adds at most two line ends to what was read. */
    *out = (fl_config_text){ .text = calloc(1, FL_MAX_CONFIG_BYTES + 2 * (MAX_INCLUDES + 1)) };
    if (!out->text)
        return fl_fail_memory(err);
    return read_file(&(reader){ .out = out, .main_path = path, .line = 1, .err = err }, path);
}

void fl_config_text_free(fl_config_text *text)
{
    for (int i = 0; i < text->part_count; i++)
        free(text->parts[i].path);
    free(text->parts);
    free(text->text);
}

const char *fl_config_text_locate(const fl_config_text *text, int *line)
{
    const fl_text_part *part = &text->parts[text->part_count - 1];
    while (part > text->parts && part->first_line > *line)
        part--;
    *line += part->path_line - part->first_line;
    return part->path;
}
