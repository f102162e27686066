/* What the text filter says, before any letter is drawn. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "filters/text/caption.h"

static void assert_fills(const char *pattern, const char *name, const char *expected)
{
    fl_zone *zone;
    fl_caption caption;
    assert_ok(fl_zone_load(&zone, "Asia/Kolkata", &err));
    /* 1700000000 is 22:13:20 UTC on 14 November 2023. */
    fl_caption_fill(&caption, pattern, name, zone, (fl_frame_time){ 1700000000.9, 3725.0406, 93126 });
    fl_zone_free(zone);
    assert_string_equal(caption.text, expected);
}

static void a_pattern_is_filled_in(void **state)
{
    (void)state;
    assert_fills("%F %T %Z %z %s", "", "2023-11-15 03:43:20 IST +0530 1700000000");
    assert_fills("%-s %10s", "", "1700000000 1700000000");
    assert_fills("{name}: {frame} at {time}%n%-H h%n", "Tür", "Tür: 93126 at 01:02:05.041\n3 h");
    assert_fills("{name}", "%H {frame}", "%H {frame}");
    assert_fills("50% off, 9%%s {other} %{frame} 1%", "", "50% off, 9%s {other} %93126 1%");
    assert_fills("a\tb\r\nc\033", "", "a b\nc");
}

static void a_long_caption_ends_with_a_whole_character(void **state)
{
    (void)state;
    char name[FL_MAX_CAPTION_BYTES] = "";
    memset(name, 'x', sizeof name - 1);
    assert_fills("{name}€{name}", name, name);
}

static void assert_agrees_with_libc(const char *name, const fl_zone *zone, time_t seconds)
{
    char ours[64], theirs[64];
    struct tm expected, got = fl_zone_time(zone, seconds);
    strftime(ours, sizeof ours, "%F %T %a %j %z %Z", &got);
    strftime(theirs, sizeof theirs, "%F %T %a %j %z %Z", localtime_r(&seconds, &expected));
    if (strcmp(ours, theirs) != 0)
        fail_with("%s at %lld is %s, not %s", name, (long long)seconds, ours, theirs);
}

/* Both sides of each change, from 1970 to well past 2037, where every zone file's list gives way to its rule.
 */
static void zones_agree_with_libc(void **state)
{
    (void)state;
    static const char *const names[] = { "UTC",
                                         "Europe/Berlin",
                                         "Europe/Dublin",
                                         "America/St_Johns",
                                         "America/Nuuk",
                                         "America/Santiago",
                                         "Asia/Kathmandu",
                                         "Asia/Jerusalem",
                                         "Africa/Casablanca",
                                         "Australia/Lord_Howe",
                                         "Pacific/Chatham",
                                         "Etc/GMT+5" };
    const time_t step = 10L * 86400, end = 100L * 365 * 86400;
    for (int i = 0; i < FL_COUNT(names); i++) {
        fl_zone *zone;
        assert_ok(fl_zone_load(&zone, names[i], &err));
        setenv("TZ", names[i], true);
        tzset();
        for (time_t start = 0; start < end; start += step) {
            const long offset = fl_zone_time(NULL, start).tm_gmtoff;
            time_t before = start, after = start + step;
            while (after - before > 1 && fl_zone_time(NULL, after).tm_gmtoff != offset) {
                const time_t middle = (before + after) / 2;
                *(fl_zone_time(NULL, middle).tm_gmtoff == offset ? &before : &after) = middle;
            }
            assert_agrees_with_libc(names[i], zone, before);
            assert_agrees_with_libc(names[i], zone, after);
        }
        fl_zone_free(zone);
    }
}

static void what_is_no_zone_is_refused(void **state)
{
    (void)state;
    static const char *const names[] = { "Mars/Olympus", "Europe", "leapseconds", "../zoneinfo/UTC" };
    for (int i = 0; i < FL_COUNT(names); i++) {
        fl_zone *zone;
        assert_int_equal(fl_zone_load(&zone, names[i], &err), FL_ERR_USAGE);
    }
}

TEST_MAIN(cmocka_unit_test(a_pattern_is_filled_in),
          cmocka_unit_test(a_long_caption_ends_with_a_whole_character),
          cmocka_unit_test(zones_agree_with_libc), cmocka_unit_test(what_is_no_zone_is_refused))
