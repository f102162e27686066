#include "media/numbering.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "config/url.h"

typedef struct {
    const char *name, *start,
        *end; /* The file's name in the pattern, and the field in that; NULL if it has none. */
    int width;
} field;

static field find_field(const char *pattern)
{
    const char *name = fl_path_name(pattern);
    for (const char *start = name; (start = strchr(start, '%')); start++) {
        const bool is_padded = start[1] == '0' && isdigit((unsigned char)start[2]);
        const char *letter = start + (is_padded ? 3 : 1);
        if (*letter == 'd' && !isalpha((unsigned char)letter[1]))
            return (field){ name, start, letter + 1, is_padded ? start[2] - '0' : 0 };
    }
    return (field){ name };
}

bool fl_name_is_numbered(const char *path)
{
    return find_field(path).start != NULL;
}

bool fl_output_is_numbered(const fl_output_spec *spec)
{
    return !spec->name_is_literal && spec->segment == 0 && fl_url_is_path(spec->url) &&
           fl_name_is_numbered(spec->url);
}

fl_path fl_numbered_path(const char *pattern, long long number)
{
    const field f = find_field(pattern);
    fl_path path;
    snprintf(path.text, sizeof path.text, "%.*s%0*lld%s", (int)(f.start - pattern), pattern, f.width, number,
             f.end);
    return path;
}

/* What stands in the field's place, or -1. The name may go on with digits of its own, as in "%04d0.png". */
static long long number_in(const char *name, field f)
{
    const int before = (int)(f.start - f.name), length = (int)strlen(name) - before - (int)strlen(f.end);
    char digits[24];
    if (length < 1)
        return -1;
    snprintf(digits, sizeof digits, "%.*s", length, name + before);
    return strtoll(digits, NULL, 10);
}

long long fl_numbered_first(const char *pattern, long long least)
{
    const field f = find_field(pattern);
    long long first = -1;
    DIR *files = f.start ? opendir(fl_path_folder(pattern).text) : NULL;
    for (const struct dirent *file; files && (file = readdir(files));) {
        const long long number = number_in(file->d_name, f);
        if (number >= least && (first < 0 || number < first) &&
            strcmp(fl_numbered_path(f.name, number).text, file->d_name) == 0)
            first = number;
    }
    if (files)
        closedir(files);
    return first;
}

fl_status fl_numbered_start(const fl_output_spec *spec, long long *start, fl_error *err)
{
    static const char key[] = "start_number=";
    *start = 1;
    for (int i = 0; i < spec->format_options.count; i++) {
        const char *pair = spec->format_options.items[i];
        char *end = NULL;
        if (strncmp(pair, key, strlen(key)) == 0 && isdigit((unsigned char)pair[strlen(key)]))
            *start = strtoll(pair + strlen(key), &end, 10);
        if (!end || *end || *start > INT_MAX)
            return fl_fail(err, FL_ERR_USAGE,
                           "numbered pictures have no option '%.60s'; they take only start_number=N", pair);
    }
    return FL_OK;
}
