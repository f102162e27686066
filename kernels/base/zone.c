#include "base/zone.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/zone_rule.h"

enum { MAX_FILE_BYTES = 1 << 20, HEADER_BYTES = 44, TYPE_BYTES = 6 };

struct fl_zone {
    fl_bytes file;
    size_t change_count;
    const uint8_t *changes, *type_of_change, *types; /* In the file. */
    const char *names;
    bool has_rule; /* For the times after the last change. */
    fl_zone_rule rule;
};

static uint64_t big_endian(const uint8_t *at, int bytes)
{
    uint64_t value = 0;
    for (int i = 0; i < bytes; i++)
        value = value << 8 | at[i];
    return value;
}

typedef struct {
    uint64_t universal_flags, standard_flags, leaps, changes, types, name_bytes;
} counts;

/* A file has two blocks, with times of 4 bytes and then of 8. Returns where this one ends, or 0 if it is
 * damaged. */
static uint64_t read_block(fl_bytes file, uint64_t start, int time_bytes, counts *n)
{
    if (start + HEADER_BYTES > file.size || memcmp(file.data + start, "TZif", 4) != 0)
        return 0;
    const uint8_t *at = file.data + start + 20;
    *n = (counts){ big_endian(at, 4),      big_endian(at + 4, 4),  big_endian(at + 8, 4),
                   big_endian(at + 12, 4), big_endian(at + 16, 4), big_endian(at + 20, 4) };
    const uint64_t end = start + HEADER_BYTES + n->changes * (time_bytes + 1) + n->types * TYPE_BYTES +
                         n->name_bytes + n->leaps * (time_bytes + 4) + n->standard_flags + n->universal_flags;
    return end <= file.size ? end : 0;
}

static bool read_zone(fl_zone *zone)
{
    counts n;
    const uint64_t start = read_block(zone->file, 0, 4, &n),
                   end = start ? read_block(zone->file, start, 8, &n) : 0;
    if (!end || !n.types || !n.name_bytes)
        return false;
    zone->change_count = n.changes;
    zone->changes = zone->file.data + start + HEADER_BYTES;
    zone->type_of_change = zone->changes + 8 * n.changes;
    zone->types = zone->type_of_change + n.changes;
    zone->names = (const char *)zone->types + TYPE_BYTES * n.types;
    bool is_sound = zone->names[n.name_bytes - 1] == '\0';
    for (size_t i = 0; i < n.changes; i++)
        is_sound = is_sound && zone->type_of_change[i] < n.types;
    for (size_t i = 0; i < n.types; i++)
        is_sound = is_sound && zone->types[TYPE_BYTES * i + 5] < n.name_bytes;

    char rule[128];
    const size_t length = zone->file.size - end - 2; /* It stands between two line breaks. */
    if (!is_sound || zone->file.size < end + 2 || length >= sizeof rule)
        return false;
    snprintf(rule, sizeof rule, "%.*s", (int)length, (const char *)zone->file.data + end + 1);
    zone->has_rule = length > 0;
    return !zone->has_rule || fl_zone_rule_parse(&zone->rule, rule);
}

fl_status fl_zone_load(fl_zone **out, const char *name, fl_error *err)
{
    fl_zone *zone = *out = calloc(1, sizeof *zone);
    if (!zone)
        return fl_fail_memory(err);
    if (strcasecmp(name, "UTC") == 0) { /* Also where no zone files are installed. */
        zone->has_rule = fl_zone_rule_parse(&zone->rule, "UTC0");
        return FL_OK;
    }
    const char *folder = getenv("TZDIR");
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", name);
    const fl_status status =
        strchr(name, '.') ? FL_ERR_USAGE : fl_file_read(path, MAX_FILE_BYTES, &zone->file, err);
    if (status == FL_OK && read_zone(zone))
        return FL_OK;
    fl_zone_free(zone);
    *out = NULL;
    if (status == FL_ERR_MEMORY)
        return status;
    return fl_fail(err, FL_ERR_USAGE,
                   "there is no time zone '%.60s'; use UTC or a name such as Europe/Berlin, which needs the "
                   "tzdata package",
                   name);
}

void fl_zone_free(fl_zone *zone)
{
    if (zone)
        free(zone->file.data);
    free(zone);
}

bool fl_zone_equal(const fl_zone *a, const fl_zone *b)
{
    return a && b ? fl_bytes_equal(a->file, b->file) : a == b;
}

static fl_clock_setting setting_at(const fl_zone *zone, time_t seconds)
{
    size_t past = zone->change_count;
    while (past > 0 && (int64_t)big_endian(zone->changes + 8 * (past - 1), 8) > seconds)
        past--;
    if (past == zone->change_count && zone->has_rule)
        return fl_zone_rule_setting(&zone->rule, seconds);
    const uint8_t *type = zone->types + (size_t)TYPE_BYTES * (past ? zone->type_of_change[past - 1] : 0);
    return (fl_clock_setting){ (int32_t)big_endian(type, 4), type[4], zone->names + type[5] };
}

struct tm fl_zone_time(const fl_zone *zone, time_t seconds)
{
    struct tm parts = { 0 };
    if (!zone) {
        localtime_r(&seconds, &parts);
        return parts;
    }
    const fl_clock_setting setting = setting_at(zone, seconds);
    gmtime_r(&(time_t){ seconds + setting.offset }, &parts);
    parts.tm_gmtoff = setting.offset;
    parts.tm_isdst = setting.is_summer;
    parts.tm_zone = setting.name;
    return parts;
}
