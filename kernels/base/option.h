/* Tables that describe the fields of a struct: parsing, checking, help and the reference all walk them.
 * A table ends with { 0 }. Ownership: the struct owns its texts and pairs, until fl_options_free.
 * Threads: tables are constant; a struct belongs to whoever fills it. */
#pragma once

#include "base/colour_name.h"
#include "base/status.h"

FL_BEGIN_C

typedef enum {
    FL_TYPE_INT,
    FL_TYPE_REAL,
    FL_TYPE_LENGTH,   /* Pixels, to which the range applies, or a percentage of the frame. */
    FL_TYPE_POSITION, /* The same, or one of three `choices`. Its default is its `initial_text`. */
    FL_TYPE_COLOUR,   /* Likewise for its default. */
    FL_TYPE_SWITCH,
    FL_TYPE_MAYBE,  /* A switch in an int, which is -1 until it is set. */
    FL_TYPE_TIME,   /* Seconds in a double; also written as [hh:]mm:ss.f. */
    FL_TYPE_CHOICE, /* An int: the index into `choices`. */
    FL_TYPE_TEXT,
    FL_TYPE_LIST,  /* Texts; each setting adds one. */
    FL_TYPE_PAIRS, /* The same, each KEY=VALUE. */
} fl_option_type;

enum { FL_MAX_PERCENT = 1000 };

typedef struct {
    double value;
    bool is_percent;
} fl_length;

/* Pixels, where the frame measures `whole`. A percentage gives at least one. */
int fl_length_pixels(fl_length length, int whole);

typedef enum { FL_AT_START, FL_AT_CENTRE, FL_AT_END, FL_AT_OFFSET } fl_anchor;

/* Where something lies along one side of a frame. */
typedef struct {
    fl_anchor anchor;
    fl_length offset;
} fl_position;

/* Where a thing that measures `size` starts, in a frame that measures `whole`. The centre rounds down. */
int fl_position_pixels(fl_position position, int size, int whole);

typedef struct {
    char **items;
    int count;
} fl_texts;

typedef struct {
    const char *name;
    const char *alias; /* FFmpeg's name for it, if that differs. */
    size_t offset;
    fl_option_type type;
    bool metric_suffix; /* Takes 800k and 4M. */
    bool lists_numbers; /* So in a chain, a comma before a number does not end it. */
    double min, max;
    double initial;             /* May lie outside the range, to mean "not set". */
    const char *initial_text;   /* What "not set" does, for help. */
    const char *const *choices; /* Ends with NULL. */
    const char *help;
    const char *why_limited; /* Said with a refusal, where the range is not plain. */
    const char *flag;        /* The command line's name for it, without dashes; NULL if it has none. */
    const char *value_name;  /* For that flag's help. */
    char letter;             /* Its short form, if any. */
} fl_option;

/* A table and the struct that it describes. */
typedef struct {
    const fl_option *keys;
    void *target;
} fl_binding;

/* Key and offset come from the field, and a field of another type does not compile. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot stand in parentheses.
#define FL_OPTION(owner, field, c_type, option_type)                                                         \
    .name = #field,                                                                                          \
    .offset = _Generic(((owner *)0)->field, c_type                                                           \
                       : offsetof(owner, field)),                                                            \
    .type = (option_type)
// NOLINTEND(bugprone-macro-parentheses)
#define FL_OPTION_INT(owner, field) FL_OPTION(owner, field, int, FL_TYPE_INT)
#define FL_OPTION_REAL(owner, field) FL_OPTION(owner, field, double, FL_TYPE_REAL)
#define FL_OPTION_LENGTH(owner, field) FL_OPTION(owner, field, fl_length, FL_TYPE_LENGTH)
#define FL_OPTION_COLOUR(owner, field) FL_OPTION(owner, field, fl_colour, FL_TYPE_COLOUR)
#define FL_OPTION_SWITCH(owner, field) FL_OPTION(owner, field, bool, FL_TYPE_SWITCH)
#define FL_OPTION_MAYBE(owner, field) FL_OPTION(owner, field, int, FL_TYPE_MAYBE), .initial = -1
#define FL_OPTION_TIME(owner, field) FL_OPTION(owner, field, double, FL_TYPE_TIME)
#define FL_OPTION_TEXT(owner, field) FL_OPTION(owner, field, char *, FL_TYPE_TEXT)
#define FL_OPTION_LIST(owner, field) FL_OPTION(owner, field, fl_texts, FL_TYPE_LIST)
#define FL_OPTION_PAIRS(owner, field) FL_OPTION(owner, field, fl_texts, FL_TYPE_PAIRS)
#define FL_OPTION_CHOICE(owner, field, ...)                                                                  \
    FL_OPTION(owner, field, int, FL_TYPE_CHOICE), .choices = (const char *const[])                           \
    {                                                                                                        \
        __VA_ARGS__, NULL                                                                                    \
    }
#define FL_OPTION_POSITION(owner, field, start, end)                                                         \
    FL_OPTION(owner, field, fl_position, FL_TYPE_POSITION), .choices = (const char *const[])                 \
    {                                                                                                        \
        start, "center", end, NULL                                                                           \
    }
#define FL_OPTION_X(owner, field) FL_OPTION_POSITION(owner, field, "left", "right")
#define FL_OPTION_Y(owner, field) FL_OPTION_POSITION(owner, field, "top", "bottom")

/* `target` is zeroed, or at least owns nothing. */
void fl_options_init(const fl_option *table, void *target);
void fl_options_free(const fl_option *table, void *target);
bool fl_options_equal(const fl_option *table, const void *a, const void *b);
const fl_option *fl_option_find(const fl_option *table, const char *name);

/* The error goes on from the option's name, which the caller puts in front: " is 90; use 0 to 64". */
FL_MUST_USE fl_status fl_option_set(const fl_option *option, void *target, const char *text, fl_error *err);

/* Reads "1920x1080". False unless both sides are from 1 to `most`. */
bool fl_parse_size(const char *text, int most, int *width, int *height);

typedef struct {
    char text[160];
} fl_phrase;

/* "0.3 to 64", "auto, cuda or cpu"; and the default. Either is empty where there is nothing to say. */
fl_phrase fl_option_values(const fl_option *option);
fl_phrase fl_option_default(const fl_option *option);

FL_END_C
