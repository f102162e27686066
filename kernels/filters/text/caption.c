#include "filters/text/caption.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Enough to see whether a character goes on past the limit. */
typedef struct {
    char bytes[FL_MAX_CAPTION_BYTES + 1];
    size_t length;
} draft;

static void append(draft *d, const char *text, size_t length)
{
    const size_t room = sizeof d->bytes - d->length, taken = length < room ? length : room;
    memcpy(d->bytes + d->length, text, taken);
    d->length += taken;
}

static void finish(fl_caption *caption, const draft *d)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t end = d->length, length = 0;
    if (end > FL_MAX_CAPTION_BYTES)
        for (end = FL_MAX_CAPTION_BYTES; end > 0 && (d->bytes[end] & 0xc0) == 0x80;)
            end--;
    for (size_t i = end >= 3 && memcmp(d->bytes, byte_order_mark, 3) == 0 ? 3 : 0; i < end; i++) {
        const unsigned char byte = d->bytes[i];
        if (byte == '\t')
            caption->text[length++] = ' ';
        else if (byte == '\n' || (byte >= ' ' && byte != 0x7f))
            caption->text[length++] = (char)byte;
    }
    while (length > 0 && caption->text[length - 1] == '\n')
        length--;
    caption->text[length] = '\0';
}

static bool skip_word(const char **at, const char *word)
{
    const bool is_there = strncmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

/* Such as "%H" or "%-d"; 0 if none starts here, so that "50% off" stays as it is. */
static size_t conversion_length(const char *at)
{
    if (*at != '%')
        return 0;
    size_t length = 1 + strspn(at + 1, "_-^#0123456789");
    length += at[length] == 'E' || at[length] == 'O';
    return length < 8 && (isalpha((unsigned char)at[length]) || at[length] == '%') ? length + 1 : 0;
}

static void write_position(char *out, size_t size, double seconds)
{
    const long long ms = llround(fabs(seconds) * 1000);
    snprintf(out, size, "%s%02lld:%02lld:%02lld.%03lld", seconds < 0 && ms ? "-" : "", ms / 3600000,
             ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
}

void fl_caption_fill(fl_caption *caption, const char *pattern, const char *name, const fl_zone *zone,
                     fl_frame_time time)
{
    const time_t seconds = (time_t)floor(time.wall);
    const struct tm date = fl_zone_time(zone, seconds);
    draft d;
    d.length = 0;
    for (const char *at = pattern; *at;) {
        char piece[128] = "", conversion[16];
        const size_t length = conversion_length(at);
        if (skip_word(&at, "{name}")) {
            append(&d, name, strlen(name));
        } else if (skip_word(&at, "{frame}")) {
            snprintf(piece, sizeof piece, "%" PRId64, time.number);
        } else if (skip_word(&at, "{time}")) {
            write_position(piece, sizeof piece, time.position);
        } else if (length && at[length - 1] == 's') {
            /* strftime would take the date to be in the process's zone. */
            snprintf(piece, sizeof piece, "%lld", (long long)seconds);
            at += length;
        } else if (length) {
            snprintf(conversion, sizeof conversion, "%.*s", (int)length, at);
            piece[strftime(piece, sizeof piece, conversion, &date)] = '\0';
            at += length;
        } else {
            append(&d, at++, 1);
        }
        append(&d, piece, strlen(piece));
    }
    finish(caption, &d);
}

fl_status fl_caption_read(fl_caption *caption, const char *path, fl_error *err)
{
    draft d;
    FL_TRY(fl_file_read_start(path, d.bytes, sizeof d.bytes, &d.length, err));
    if (d.length >= 2 && (memcmp(d.bytes, "\xff\xfe", 2) == 0 || memcmp(d.bytes, "\xfe\xff", 2) == 0))
        return fl_fail(err, FL_ERR_USAGE, "'%s' is UTF-16; save it as UTF-8", path);
    finish(caption, &d);
    return FL_OK;
}

int fl_caption_lines(const fl_caption *caption)
{
    int lines = 1;
    for (const char *at = caption->text; *at; at++)
        lines += *at == '\n';
    return lines;
}
