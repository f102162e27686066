#include "base/log.h"

#include <ctype.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define ERASE_LINE "\r\033[K"

static atomic_int threshold = FL_LOG_INFO;
static pthread_mutex_t terminal_lock = PTHREAD_MUTEX_INITIALIZER;
static bool status_line_shown;

void fl_log_set_level(fl_log_level level)
{
    threshold = (int)level;
}

bool fl_log_enabled(fl_log_level level)
{
    return (int)level <= threshold;
}

/* If text starts with something that a secret follows, gives that secret's span. */
static bool find_secret(const char *text, const char **start, const char **end)
{
    static const char *const query_keys[] = { "password=", "passphrase=", "pass=", "pwd=", "token=" };

    if (strncmp(text, "://", 3) == 0) {
        /* People leave '/' and '@' unescaped in passwords, so the last '@' of the word ends one. */
        *end = memrchr(text, '@', strcspn(text, " \n"));
        *start = *end ? memchr(text + 3, ':', (size_t)(*end - text - 3)) : NULL;
        if (!*start)
            return false;
        ++*start;
        return true;
    }
    for (int i = 0; (*text == '?' || *text == '&') && i < FL_COUNT(query_keys); i++) {
        if (strncasecmp(text + 1, query_keys[i], strlen(query_keys[i])) == 0) {
            *start = text + 1 + strlen(query_keys[i]);
            *end = *start + strcspn(*start, "& \n");
            return true;
        }
    }
    return false;
}

void fl_make_printable(char *out, size_t size, const char *text)
{
    const char *secret = NULL, *secret_end = NULL;
    size_t used = 0;
    while (*text && used + sizeof "***" < size) {
        if (!secret && !find_secret(text, &secret, &secret_end))
            secret = NULL;
        if (text == secret) {
            used += (size_t)snprintf(out + used, size - used, "***");
            text = secret_end;
            secret = NULL;
        } else {
            out[used++] = iscntrl((unsigned char)*text) ? (char)'?' : *text;
            text++;
        }
    }
    out[used] = '\0';
}

void fl_log(fl_log_level level, const char *name, const char *format, ...)
{
    static const char *const labels[] = { "error: ", "warning: ", "", "" };
    if (!fl_log_enabled(level))
        return;

    char line[2048], printable[2048];
    const int used = snprintf(line, sizeof line, "%.1000s: %s", name ? name : "framelathe", labels[level]);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - (size_t)used, format, arguments);
    va_end(arguments);
    fl_make_printable(printable, sizeof printable, line);

    pthread_mutex_lock(&terminal_lock);
    fprintf(stderr, "%s%s\n", status_line_shown ? ERASE_LINE : "", printable);
    status_line_shown = false;
    pthread_mutex_unlock(&terminal_lock);
}

void fl_log_status_line(const char *text)
{
    pthread_mutex_lock(&terminal_lock);
    if (*text || status_line_shown)
        fprintf(stderr, ERASE_LINE "%s", text);
    status_line_shown = *text != '\0';
    pthread_mutex_unlock(&terminal_lock);
}
