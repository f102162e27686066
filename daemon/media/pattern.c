#include "media/pattern.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DIGIT "[0-9]"
#define YEAR "[12]" DIGIT DIGIT DIGIT
#define MONTH "[01]" DIGIT
#define DAY "[0-3]" DIGIT
#define HOUR "[0-2]" DIGIT
#define SIXTY "[0-6]" DIGIT

enum { MAX_PATTERN_BYTES = 1024, MAX_GLOB_BYTES = 32 * MAX_PATTERN_BYTES };

/* Each has a fixed width, so that "cam1%d" does not claim the files of "cam12%d". */
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
static const char *const globs[UCHAR_MAX + 1] = {
    ['Y'] = YEAR,
    ['y'] = DIGIT DIGIT,
    ['m'] = MONTH,
    ['d'] = DAY,
    ['j'] = DAY DIGIT,
    ['H'] = HOUR,
    ['M'] = SIXTY,
    ['S'] = SIXTY,
    ['F'] = YEAR "-" MONTH "-" DAY,
    ['T'] = HOUR ":" SIXTY ":" SIXTY,
    ['s'] = DIGIT DIGIT DIGIT DIGIT DIGIT DIGIT DIGIT DIGIT DIGIT DIGIT,
    ['z'] = "[+-]" HOUR SIXTY,
    ['a'] = "[A-Z][a-z][a-z]",
    ['b'] = "[A-Z][a-z][a-z]",
    ['%'] = "%",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

fl_status fl_pattern_check(const char *pattern, fl_error *err)
{
    bool has_time = false;
    if (strlen(pattern) > MAX_PATTERN_BYTES)
        return fl_fail(err, FL_ERR_USAGE, "'%.60s...' is too long; use at most %d bytes", pattern,
                       MAX_PATTERN_BYTES);
    for (const char *field = pattern; (field = strchr(field, '%')); field += 2) {
        if (!globs[(unsigned char)field[1]])
            return fl_fail(err, FL_ERR_USAGE,
                           "'%s' has the field %.2s; use %%Y %%y %%m %%d %%j %%H %%M %%S %%F %%T %%s %%z %%a "
                           "%%b, or %%%% for a percent sign",
                           pattern, field);
        has_time |= field[1] != '%';
    }
    return has_time ? FL_OK
                    : fl_fail(err, FL_ERR_USAGE,
                              "'%s' would give every file the same name; put a time in it, such as "
                              "%%Y%%m%%d-%%H%%M%%S",
                              pattern);
}

bool fl_looks_like_pattern(const char *name)
{
    int fields = 0;
    for (; (name = strchr(name, '%')) && name[1]; name += 2)
        fields += name[1] != '%' && globs[(unsigned char)name[1]];
    return fields >= 2;
}

fl_path fl_pattern_expand(const char *pattern, time_t time)
{
    fl_path path;
    struct tm parts;
    if (strftime(path.text, sizeof path.text, pattern, localtime_r(&time, &parts)) == 0)
        path.text[0] = '\0';
    return path;
}

/* No field gives a dot or a slash, so a pattern and its names divide at the same place. */
static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

fl_path fl_path_unused(const char *path)
{
    fl_path unused;
    struct stat file;
    const char *extension = extension_of(path);
    snprintf(unused.text, sizeof unused.text, "%s", path);
    for (int number = 1; lstat(unused.text, &file) == 0; number++)
        snprintf(unused.text, sizeof unused.text, "%.*s_%d%s", (int)(extension - path), path, number,
                 extension);
    return unused;
}

static char *append_glob(char *to, const char *pattern, const char *end)
{
    for (; pattern < end; pattern++) {
        if (*pattern == '%') {
            to = stpcpy(to, globs[(unsigned char)*++pattern]);
            continue;
        }
        if (strchr("*?[\\", *pattern))
            *to++ = '\\';
        *to++ = *pattern;
    }
    *to = '\0';
    return to;
}

void fl_pattern_find(glob_t *found, const char *pattern)
{
    static const char *const numbers[] = { "", "_[1-9]", "_[1-9]" DIGIT, "_[1-9]" DIGIT DIGIT };
    char text[MAX_GLOB_BYTES];
    const char *extension = extension_of(pattern);
    char *stem_end = append_glob(text, pattern, extension);
    for (int i = 0; i < FL_COUNT(numbers); i++) {
        append_glob(stpcpy(stem_end, numbers[i]), extension, extension + strlen(extension));
        glob(text, GLOB_NOSORT | (i ? GLOB_APPEND : 0), NULL, found);
    }
}

fl_path fl_pattern_last(const char *pattern)
{
    glob_t found = { 0 };
    fl_path last = { "" };
    fl_pattern_find(&found, pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (strcmp(found.gl_pathv[i], last.text) > 0)
            snprintf(last.text, sizeof last.text, "%s", found.gl_pathv[i]);
    globfree(&found);
    return last;
}
