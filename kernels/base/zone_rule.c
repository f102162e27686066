#include "base/zone_rule.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { HOUR = 3600, DAY = 24 * HOUR };

static bool skip(const char **at, char expected)
{
    const bool is_there = **at == expected;
    *at += is_there;
    return is_there;
}

static bool read_number(const char **at, int *number)
{
    const char *start = *at;
    for (*number = 0; isdigit((unsigned char)**at) && *at < start + 3; ++*at)
        *number = 10 * *number + **at - '0';
    return *at > start;
}

/* [+-]hh[:mm[:ss]] */
static bool read_time(const char **at, int *seconds)
{
    const int sign = !skip(at, '+') && skip(at, '-') ? -1 : 1;
    *seconds = 0;
    for (int unit = HOUR, number; unit == HOUR || (unit > 0 && skip(at, ':')); unit /= 60) {
        if (!read_number(at, &number))
            return false;
        *seconds += sign * number * unit;
    }
    return true;
}

/* "CET", or "<+03>". */
static bool read_name(const char **at, char *name, size_t size)
{
    const bool is_quoted = skip(at, '<');
    const size_t length = strcspn(*at, is_quoted ? ">" : "+-,0123456789");
    snprintf(name, size, "%.*s", (int)length, *at);
    *at += length;
    return length > 0 && (!is_quoted || skip(at, '>'));
}

static bool read_change(const char **at, fl_clock_change *change)
{
    if (!skip(at, ','))
        return false;
    *change = (fl_clock_change){ **at, .seconds = 2 * HOUR };
    if (!skip(at, 'J') && skip(at, 'M') &&
        !(read_number(at, &change->month) && skip(at, '.') && read_number(at, &change->week) &&
          skip(at, '.')))
        return false;
    return read_number(at, &change->day) && (!skip(at, '/') || read_time(at, &change->seconds));
}

bool fl_zone_rule_parse(fl_zone_rule *rule, const char *text)
{
    int behind; /* POSIX counts westwards. */
    *rule = (fl_zone_rule){ 0 };
    if (!read_name(&text, rule->names[0], sizeof rule->names[0]) || !read_time(&text, &behind))
        return false;
    rule->offsets[0] = -behind;
    if (!*text)
        return true;
    behind -= HOUR;
    if (!read_name(&text, rule->names[1], sizeof rule->names[1]) ||
        (*text != ',' && !read_time(&text, &behind)))
        return false;
    rule->offsets[1] = -behind;
    return read_change(&text, &rule->ends[0]) && read_change(&text, &rule->ends[1]) && !*text;
}

/* On the local clock, counted as if that were UTC. timegm carries days over, and sets the weekday. */
static time_t time_of(const fl_clock_change *change, int year)
{
    struct tm date = { .tm_year = year, .tm_mday = change->day + 1 };
    if (change->form == 'J') {
        const int before_march = 31 + 28;
        date.tm_mon = change->day > before_march ? 2 : 0;
        date.tm_mday = change->day > before_march ? change->day - before_march : change->day;
    } else if (change->form == 'M') {
        date.tm_mon = change->week == 5 ? change->month : change->month - 1;
        date.tm_mday = change->week == 5 ? 1 - 7 : 1 + 7 * (change->week - 1);
    }
    const time_t midnight = timegm(&date);
    const time_t days_on = change->form == 'M' ? (change->day - date.tm_wday + 7) % 7 : 0;
    return midnight + days_on * DAY + change->seconds;
}

fl_clock_setting fl_zone_rule_setting(const fl_zone_rule *rule, time_t seconds)
{
    bool is_summer = false;
    struct tm date;
    if (rule->names[1][0] && gmtime_r(&(time_t){ seconds + rule->offsets[0] }, &date)) {
        const time_t start = time_of(&rule->ends[0], date.tm_year) - rule->offsets[0],
                     end = time_of(&rule->ends[1], date.tm_year) - rule->offsets[1];
        is_summer = start < end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
    }
    return (fl_clock_setting){ rule->offsets[is_summer], is_summer, rule->names[is_summer] };
}
