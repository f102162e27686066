/* Lines on standard error. Each stays one line, and loses any password that a URL in it holds.
 * Threads: any. */
#pragma once

#include "base/macros.h"

typedef enum { FL_LOG_ERROR, FL_LOG_WARNING, FL_LOG_INFO, FL_LOG_DEBUG } fl_log_level;

void fl_log_set_level(fl_log_level level);
/* From now on each line starts with its syslog priority, as the journal reads it. */
void fl_log_mark_priorities(void);
bool fl_log_enabled(fl_log_level level);

/* `name` is the pipeline or file that the line is about, or NULL for the program. */
FL_PRINTF(3) void fl_log(fl_log_level level, const char *name, const char *format, ...);

/* Shows text on the terminal's last line until the next call or log line replaces it. "" removes it. */
void fl_log_status_line(const char *text);

/* Copies text with URLs' passwords starred and control characters as '?'. */
void fl_make_printable(char *out, size_t size, const char *text);
