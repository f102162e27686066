/* The text as a value of each type of option, times and colours among them, and as a size. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fuzz.h"

typedef struct {
    int whole, rate, maybe, choice;
    double real, time;
    fl_length length;
    fl_position position;
    fl_colour colour;
    bool flag;
    char *text;
    fl_texts list, pairs;
} values;

static const fl_option options[] = {
    { FL_OPTION_INT(values, whole), .min = -5, .max = 2e9 },
    { FL_OPTION_INT(values, rate), .min = 1e3, .max = 2e9, .metric_suffix = true },
    { FL_OPTION_MAYBE(values, maybe) },
    { FL_OPTION_CHOICE(values, choice, "auto", "cuda", "cpu") },
    { FL_OPTION_REAL(values, real), .min = -1, .max = 1000 },
    { FL_OPTION_TIME(values, time), .min = 1e-6, .max = 1e9 },
    { FL_OPTION_LENGTH(values, length), .min = 1, .max = 32768 },
    { FL_OPTION_X(values, position), .min = -32768, .max = 32768, .initial_text = "right" },
    { FL_OPTION_COLOUR(values, colour), .initial_text = "navy" },
    { FL_OPTION_SWITCH(values, flag) },
    { FL_OPTION_TEXT(values, text) },
    { FL_OPTION_LIST(values, list) },
    { FL_OPTION_PAIRS(values, pairs) },
    { 0 },
};

static void require_time_reads_back(double seconds)
{
    const long whole = (long)seconds;
    values again = { 0 };
    char text[64];
    fl_error err;
    snprintf(text, sizeof text, "%ld:%02ld:%.17g", whole / 3600, whole / 60 % 60, fmod(seconds, 60));
    REQUIRE(fl_option_set(fl_option_find(options, "time"), &again, text, &err) == FL_OK);
    REQUIRE(again.time == seconds);
}

void fuzz_option(fuzz_input input)
{
    values set = { 0 };
    fl_options_init(options, &set);
    for (const fl_option *option = options; option->name; option++) {
        fl_error err = { "" };
        if (!fuzz_accepted(fl_option_set(option, &set, input.text, &err), &err))
            REQUIRE(err.text[0] == ' ' && strchr(err.text, ';'));
    }
    fuzz_require_in_range(options, &set);
    REQUIRE(fl_options_equal(options, &set, &set));
    REQUIRE(set.length.value == 0 || fl_length_pixels(set.length, 32768) >= 1);
    REQUIRE(fl_position_pixels(set.position, 1, 32768) <= 32768);
    if (set.time > 0)
        require_time_reads_back(set.time);
    fl_options_free(options, &set);

    int width, height;
    if (fl_parse_size(input.text, 8192, &width, &height))
        REQUIRE(width >= 1 && width <= 8192 && height >= 1 && height <= 8192);
}
