#include "base/option.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int fl_length_pixels(fl_length length, int whole)
{
    return length.is_percent ? fl_max((int)lround(length.value * whole / 100), 1) : (int)length.value;
}

int fl_position_pixels(fl_position position, int size, int whole)
{
    if (position.anchor != FL_AT_OFFSET)
        return (int)floor((whole - size) * (int)position.anchor / 2.0);
    const fl_length offset = position.offset;
    return (int)(offset.is_percent ? lround(offset.value * whole / 100) : offset.value);
}

static void *field_of(const fl_option *option, const void *target)
{
    return (char *)target + option->offset;
}

static void store_number(const fl_option *option, void *target, double value)
{
    void *field = field_of(option, target);
    if (option->type == FL_TYPE_INT || option->type == FL_TYPE_CHOICE || option->type == FL_TYPE_MAYBE)
        *(int *)field = (int)value;
    else if (option->type == FL_TYPE_REAL || option->type == FL_TYPE_TIME)
        *(double *)field = value;
    else if (option->type == FL_TYPE_LENGTH)
        *(fl_length *)field = (fl_length){ value, false };
    else if (option->type == FL_TYPE_SWITCH)
        *(bool *)field = value != 0;
}

void fl_options_free(const fl_option *table, void *target)
{
    for (const fl_option *option = table; option->name; option++) {
        if (option->type == FL_TYPE_TEXT) {
            char **text = field_of(option, target);
            free(*text);
            *text = NULL;
        } else if (option->type == FL_TYPE_LIST || option->type == FL_TYPE_PAIRS) {
            fl_texts *list = field_of(option, target);
            for (int i = 0; i < list->count; i++)
                free(list->items[i]);
            free(list->items);
            *list = (fl_texts){ 0 };
        }
    }
}

static bool texts_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool lists_equal(const fl_texts *a, const fl_texts *b)
{
    for (int i = 0; i < a->count && i < b->count; i++)
        if (!texts_equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

static bool lengths_equal(const fl_length *a, const fl_length *b)
{
    return a->value == b->value && a->is_percent == b->is_percent;
}

static bool positions_equal(const fl_position *a, const fl_position *b)
{
    return a->anchor == b->anchor && lengths_equal(&a->offset, &b->offset);
}

static bool fields_equal(fl_option_type type, const void *a, const void *b)
{
    switch (type) {
    case FL_TYPE_INT:
    case FL_TYPE_CHOICE:
    case FL_TYPE_MAYBE:
        return *(const int *)a == *(const int *)b;
    case FL_TYPE_REAL:
    case FL_TYPE_TIME:
        return *(const double *)a == *(const double *)b;
    case FL_TYPE_LENGTH:
        return lengths_equal(a, b);
    case FL_TYPE_POSITION:
        return positions_equal(a, b);
    case FL_TYPE_COLOUR:
        return memcmp(a, b, sizeof(fl_colour)) == 0;
    case FL_TYPE_SWITCH:
        return *(const bool *)a == *(const bool *)b;
    case FL_TYPE_TEXT:
        return texts_equal(*(char *const *)a, *(char *const *)b);
    case FL_TYPE_LIST:
    case FL_TYPE_PAIRS:
        return lists_equal(a, b);
    }
    return false;
}

bool fl_options_equal(const fl_option *table, const void *a, const void *b)
{
    for (const fl_option *option = table; option->name; option++)
        if (!fields_equal(option->type, field_of(option, a), field_of(option, b)))
            return false;
    return true;
}

const fl_option *fl_option_find(const fl_option *table, const char *name)
{
    for (const fl_option *option = table; option->name; option++)
        if (strcmp(option->name, name) == 0 || (option->alias && strcmp(option->alias, name) == 0))
            return option;
    return NULL;
}

/* Each parser gives NAN for text that the option does not take. */
static double parse_number(const fl_option *option, const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text)
        return NAN;
    if (option->metric_suffix && *end && strchr("kKM", *end))
        value = round(value * (*end++ == 'M' ? 1e6 : 1e3));
    if (option->type == FL_TYPE_REAL && *end == '/' && end[1])
        value /= strtod(end + 1, &end);
    const bool fits_type = option->type == FL_TYPE_REAL || value == floor(value);
    return !*end && fits_type && value >= option->min && value <= option->max ? value : NAN;
}

static double parse_percent(const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    return end > text && strcmp(end + strspn(end, " "), "%") == 0 && value >= 0 ? value : NAN;
}

static double parse_time(const fl_option *option, const char *text)
{
    double seconds = 0;
    for (int part = 0; part < 3; part++) {
        char *end;
        const double value = strtod(text, &end);
        if (end == text || value < 0 || (part > 0 && value >= 60))
            return NAN;
        seconds = 60 * seconds + value;
        if (*end != ':' || value != floor(value))
            return !*end && seconds >= option->min && seconds <= option->max ? seconds : NAN;
        text = end + 1;
    }
    return NAN;
}

static double parse_switch(const char *text)
{
    if (strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0)
        return 1;
    return strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0 ? 0 : NAN;
}

static double parse_choice(const fl_option *option, const char *text)
{
    for (int i = 0; option->choices[i]; i++)
        if (strcasecmp(option->choices[i], text) == 0)
            return i;
    return NAN;
}

static bool parse_length(const fl_option *option, const char *text, fl_length *length)
{
    const double percent = parse_percent(text);
    const bool is_percent =
        option->type == FL_TYPE_POSITION ? percent <= 100 : percent > 0 && percent <= FL_MAX_PERCENT;
    const double value = is_percent ? percent : parse_number(option, text);
    if (!isnan(value))
        *length = (fl_length){ value, is_percent };
    return !isnan(value);
}

static bool parse_position(const fl_option *option, const char *text, fl_position *position)
{
    const double named = parse_choice(option, text);
    *position = (fl_position){ isnan(named) ? FL_AT_OFFSET : (fl_anchor)named };
    return !isnan(named) || parse_length(option, text, &position->offset);
}

void fl_options_init(const fl_option *table, void *target)
{
    for (const fl_option *option = table; option->name; option++) {
        if (option->type == FL_TYPE_POSITION)
            parse_position(option, option->initial_text, field_of(option, target));
        else if (option->type == FL_TYPE_COLOUR)
            fl_colour_parse(option->initial_text, field_of(option, target));
        else
            store_number(option, target, option->initial);
    }
}

static fl_status set_text(char **field, const char *text, fl_error *err)
{
    if (!*text)
        return fl_fail(err, FL_ERR_USAGE, " is empty; give it a value or leave it out");
    free(*field);
    *field = strdup(text);
    return *field ? FL_OK : fl_fail_memory(err);
}

static fl_status add_text(fl_texts *list, const char *text, fl_error *err)
{
    char **items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items)
        return fl_fail_memory(err);
    list->items = items;
    items[list->count] = strdup(text);
    if (!items[list->count])
        return fl_fail_memory(err);
    list->count++;
    return FL_OK;
}

fl_status fl_option_set(const fl_option *option, void *target, const char *text, fl_error *err)
{
    double value = NAN;
    switch (option->type) {
    case FL_TYPE_TEXT:
        return set_text(field_of(option, target), text, err);
    case FL_TYPE_PAIRS:
        if (*text == '=' || !strchr(text, '='))
            return fl_fail(err, FL_ERR_USAGE, " has '%.60s'; write it as KEY=VALUE", text);
        return add_text(field_of(option, target), text, err);
    case FL_TYPE_LIST:
        return add_text(field_of(option, target), text, err);
    case FL_TYPE_SWITCH:
    case FL_TYPE_MAYBE:
        value = parse_switch(text);
        break;
    case FL_TYPE_TIME:
        value = parse_time(option, text);
        break;
    case FL_TYPE_CHOICE:
        value = parse_choice(option, text);
        break;
    case FL_TYPE_LENGTH:
        if (parse_length(option, text, field_of(option, target)))
            return FL_OK;
        break;
    case FL_TYPE_POSITION:
        if (parse_position(option, text, field_of(option, target)))
            return FL_OK;
        break;
    case FL_TYPE_COLOUR:
        if (fl_colour_parse(text, field_of(option, target)))
            return FL_OK;
        break;
    case FL_TYPE_INT:
    case FL_TYPE_REAL:
        value = parse_number(option, text);
        break;
    }
    if (isnan(value))
        return fl_fail(err, FL_ERR_USAGE, " is '%.60s'; use %s%s%s", text,
                       option->type == FL_TYPE_INT ? "a whole number from " : "",
                       fl_option_values(option).text, option->why_limited ? option->why_limited : "");
    store_number(option, target, value);
    return FL_OK;
}

bool fl_parse_size(const char *text, int most, int *width, int *height)
{
    char *end;
    const long across = strtol(text, &end, 10),
               down = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || across < 1 || across > most || down < 1 || down > most)
        return false;
    *width = (int)across;
    *height = (int)down;
    return true;
}
