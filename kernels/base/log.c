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

typedef struct {
    const char *start, *end;
} span;

/* Each of these two moves its span if text starts with something that a secret follows. */
static void find_password(const char *text, span *password)
{
    if (strncmp(text, "://", 3) != 0)
        return;
    /* People leave '/' and '@' unescaped in passwords, so the last '@' of the word ends one. */
    const char *end = memrchr(text, '@', strcspn(text, " \n"));
    const char *colon = end ? memchr(text + 3, ':', (size_t)(end - text - 3)) : NULL;
    if (colon)
        *password = (span){ colon + 1, end };
}

static void find_value(const char *text, span *value)
{
    for (int i = 0; i < FL_COUNT(secret_keys); i++) {
        if (strncasecmp(text, secret_keys[i], strlen(secret_keys[i])) != 0)
            continue;
        const char *start = text + strlen(secret_keys[i]), *end = start + strcspn(start, "& \n");
        /* Leaves the quote that closes a URL in a message. */
        const char *quote = memrchr(start, '\'', (size_t)(end - start));
        const bool closes = quote && *end != '&' && quote + 1 + strspn(quote + 1, ":;,") == end;
        *value = (span){ start, closes ? quote : end };
    }
}

static bool holds(span s, const char *at)
{
    return s.start && at >= s.start && at < s.end;
}

/* The two kinds of secret are followed apart, since they can overlap: "http://host:80/?pwd=a@b". */
void fl_make_printable(char *out, size_t size, const char *text)
{
    span password = { 0 }, value = { 0 };
    size_t used = 0;
    for (bool was_hidden = false; *text && used + sizeof "***" < size; text++) {
        if (!password.start || text >= password.end)
            find_password(text, &password);
        if (!value.start || text >= value.end)
            find_value(text, &value);
        const bool is_hidden = holds(password, text) || holds(value, text);
        if (!is_hidden)
            out[used++] = iscntrl((unsigned char)*text) ? (char)'?' : *text;
        else if (!was_hidden)
            used += (size_t)snprintf(out + used, size - used, "***");
        was_hidden = is_hidden;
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
