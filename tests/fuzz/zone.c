/* A time zone's file, and the same bytes as a yearly rule. */
#include <stdlib.h>
#include <string.h>

#include "base/zone.h"
#include "base/zone_rule.h"
#include "fuzz.h"
#include "scratch.h"

static const time_t times[] = { -1, 0, 951782400, 1782000000, 1798761599, 4102444800 };

static void check_rule(const char *text)
{
    fl_zone_rule rule;
    if (!fl_zone_rule_parse(&rule, text))
        return;
    for (int i = 0; i < FL_COUNT(times); i++) {
        const fl_clock_setting setting = fl_zone_rule_setting(&rule, times[i]);
        REQUIRE(setting.name[0] && strlen(setting.name) < sizeof rule.names[0]);
    }
}

void fuzz_zone(fuzz_input input)
{
    check_rule(input.text);

    setenv("TZDIR", fuzz_path(".").text, true);
    fuzz_write("Somewhere", input.data, input.size);
    fl_zone *zone;
    fl_error err = { "" };
    if (!fuzz_accepted(fl_zone_load(&zone, "Somewhere", &err), &err)) {
        REQUIRE(!zone);
        return;
    }
    for (int i = 0; i < FL_COUNT(times); i++) {
        struct tm date = fl_zone_time(zone, times[i]);
        const long offset = date.tm_gmtoff;
        REQUIRE(strlen(date.tm_zone) < input.size);
        REQUIRE(timegm(&date) - offset == times[i]);
    }
    fl_zone_free(zone);
}
