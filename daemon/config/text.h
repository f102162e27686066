/* A config's text, made safe for libconfig. Left to itself, libconfig drops the rest of a file after an
 * unclosed comment or string, joins two strings that lack a comma, wraps large numbers, exits on an include
 * of a folder, and in older versions rejects a byte-order mark or a trailing comma. So includes are expanded
 * here, and each of those is mended or refused. Ownership: the text owns all that it points at. Threads: one.
 */
#pragma once

#include "base/status.h"

enum { FL_MAX_CONFIG_BYTES = 4 << 20, FL_MAX_CONFIG_DEPTH = 16 };

/* From `first_line` of the text on, lines come from `path`, starting at `path_line`. */
typedef struct {
    int first_line, path_line;
    char *path;
} fl_text_part;

typedef struct {
    char *text;
    fl_text_part *parts;
    int part_count;
} fl_config_text;

/* On success or not, fl_config_text_free follows. */
FL_MUST_USE fl_status fl_config_text_read(fl_config_text *out, const char *path, fl_error *err);
void fl_config_text_free(fl_config_text *text);

/* Turns a line of the text into a line of one of its files, and returns that file's path. */
const char *fl_config_text_locate(const fl_config_text *text, int *line);
