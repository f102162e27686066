/* A file's name as a strftime pattern and as a numbered name: the files that it gives must be found again. */
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"
#include "media/numbering.h"
#include "media/retention.h"
#include "scratch.h"

#define FOLDER "names"

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* With its folders. False for a name that no file can have. */
static bool create(fl_path path)
{
    if (!fuzz_is_in_scratch(path.text))
        return false;
    for (char *slash = path.text + strlen(fuzz_path("").text); (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        mkdir(path.text, 0700);
        *slash = '/';
    }
    const int file = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    REQUIRE(ftruncate(file, 1) == 0 && close(file) == 0);
    return true;
}

static void check_pattern(const char *pattern)
{
    fl_error err = { "" };
    if (!fuzz_accepted(fl_pattern_check(pattern, &err), &err))
        return;
    const fl_path first = fl_pattern_expand(pattern, 1790000000);
    if (!create(first))
        return;
    REQUIRE(exists(fl_pattern_last(pattern).text));
    const fl_path second = fl_path_unused(first.text);
    REQUIRE(!exists(second.text));
    create(second);

    REQUIRE(fl_retain(pattern, (fl_retention){ .max_bytes = 2 }, &err) == FL_OK && exists(first.text));
    REQUIRE(fl_retain(pattern, (fl_retention){ .max_bytes = 0.5 }, &err) == FL_OK);
    REQUIRE(!exists(first.text) && !exists(second.text));
    REQUIRE(exists(fuzz_path(FOLDER).text)); /* It is none that the pattern has made. */
}

static void check_numbered(const char *pattern)
{
    if (!fl_name_is_numbered(pattern) || !create(fl_numbered_path(pattern, 12)))
        return;
    REQUIRE(fl_numbered_first(pattern, 0) == 12);
    REQUIRE(fl_numbered_first(pattern, 13) == -1);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void fuzz_names(fuzz_input input)
{
    void (*const checks[])(const char *) = { check_pattern, check_numbered };
    const fl_path folder = fuzz_path(FOLDER);
    char *pattern;
    REQUIRE(asprintf(&pattern, "%s/%s", folder.text, input.text) > 0);
    REQUIRE(!fl_looks_like_pattern(input.text) || strchr(input.text, '%') != strrchr(input.text, '%'));
    /* glob and unlink are not confined, so the pattern must be. */
    for (int i = 0; fuzz_is_in_scratch(pattern) && i < FL_COUNT(checks); i++) {
        checks[i](pattern);
        nftw(folder.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
    free(pattern);
}
