#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"

static const char *scratch;
static bool is_confined;

/* The linker's --wrap sends the parsers' calls here. */
FILE *confined_fopen(const char *path, const char *mode) __asm__("__wrap_fopen64");
FILE *real_fopen(const char *path, const char *mode) __asm__("__real_fopen64");
int confined_open(const char *path, int flags, ...) __asm__("__wrap_open64");
int real_open(const char *path, int flags, ...) __asm__("__real_open64");

bool fuzz_is_in_scratch(const char *path)
{
    const size_t length = strlen(scratch);
    return strncmp(path, scratch, length) == 0 && path[length] == '/' && !strstr(path + length, "..");
}

static bool refuses(const char *path)
{
    if (!is_confined || fuzz_is_in_scratch(path))
        return false;
    errno = EACCES;
    return true;
}

FILE *confined_fopen(const char *path, const char *mode)
{
    return refuses(path) ? NULL : real_fopen(path, mode);
}

int confined_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return refuses(path) ? -1 : real_open(path, flags, mode);
}

void fuzz_confine(bool on)
{
    is_confined = on;
}

/* A file of our own, by a path that counts as outside: the wrappers must be in the parsers' way. */
static void require_confinement(void)
{
    fl_path outside;
    fl_error err;
    size_t size;
    snprintf(outside.text, sizeof outside.text, "/.%.4000s", fuzz_write_text("probe", "").text);
    REQUIRE(fl_file_read_start(outside.text, NULL, 0, &size, &err) == FL_OK);
    fuzz_confine(true);
    REQUIRE(fl_file_read_start(outside.text, NULL, 0, &size, &err) != FL_OK);
    REQUIRE(!fopen(outside.text, "re"));
    fuzz_confine(false);
}

void fuzz_scratch_set(const char *folder)
{
    REQUIRE(*folder == '/');
    scratch = folder;
    require_confinement();
}

fl_path fuzz_path(const char *name)
{
    fl_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", scratch, name);
    return path;
}

fl_path fuzz_write(const char *name, const void *data, size_t size)
{
    const fl_path path = fuzz_path(name);
    /* With O_TRUNC, ext4 would flush the file at each close. */
    const int file = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
    close(file);
    return path;
}

fl_path fuzz_write_text(const char *name, const char *text)
{
    return fuzz_write(name, text, strlen(text));
}
