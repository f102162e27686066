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
static atomic_bool marks_priorities;

void fl_log_set_level(fl_log_level level)
{
    threshold = (int)level;
}

void fl_log_mark_priorities(void)
{
    marks_priorities = true;
}

bool fl_log_enabled(fl_log_level level)
{
    return (int)level <= threshold;
}

/* The ways in which cameras and servers take a password outside a URL's user part. */
static const char *const secret_keys[] = {
    "password=", "passphrase=", "passwd=", "pass=", "pas=", "pwd=", "token=", "streamid=",
};

/* If text starts with something that a secret follows, gives that secret's span. */
static bool find_secret(const char *text, const char **start, const char **end)
{
    if (strncmp(text, "://", 3) == 0) {
        /* People leave '/' and '@' unescaped in passwords, so the last '@' of the word ends one. */
        *end = memrchr(text, '@', strcspn(text, " \n"));
        *start = *end ? memchr(text + 3, ':', (size_t)(*end - text - 3)) : NULL;
        if (!*start)
            return false;
        ++*start;
        return true;
    }
    for (int i = 0; i < FL_COUNT(secret_keys); i++) {
        if (strncasecmp(text, secret_keys[i], strlen(secret_keys[i])) == 0) {
            *start = text + strlen(secret_keys[i]);
            *end = *start + strcspn(*start, "& \n");
            /* Leaves the quote that closes a URL in a message. */
            const char *quote = memrchr(*start, '\'', (size_t)(*end - *start));
            if (quote && **end != '&' && quote + 1 + strspn(quote + 1, ":;,") == *end)
                *end = quote;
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
    static const char *const priorities[] = { "<3>", "<4>", "<6>", "<7>" };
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
    fprintf(stderr, "%s%s\n",
            marks_priorities    ? priorities[level]
            : status_line_shown ? ERASE_LINE
                                : "",
            printable);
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
