#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fl_error_set(fl_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
}

void fl_error_prefix(fl_error *err, const char *format, ...)
{
    const fl_error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    fl_error_append(err, "%s", cause.text);
}

void fl_error_append(fl_error *err, const char *format, ...)
{
    const size_t used = strlen(err->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text + used, sizeof err->text - used, format, arguments);
    va_end(arguments);
}
