#include "fuzz.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scratch.h"

void fuzz_fail(const char *file, int line, const char *condition)
{
    fuzz_confine(false);
    /* A target may have redirected stderr. */
    dprintf(STDERR_FILENO, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

bool fuzz_accepted(fl_status status, const fl_error *err)
{
    REQUIRE(status == FL_OK || (status == FL_ERR_USAGE && err->text[0]));
    return status == FL_OK;
}

static bool fits(const fl_option *option, double value)
{
    return value == option->initial || (value >= option->min && value <= option->max);
}

static bool length_fits(const fl_option *option, fl_length length, double most_percent)
{
    return length.is_percent ? length.value >= 0 && length.value <= most_percent
                             : length.value == floor(length.value) && fits(option, length.value);
}

static bool is_choice(const fl_option *option, int value)
{
    int count = 0;
    while (option->choices[count])
        count++;
    return value == option->initial || (value >= 0 && value < count);
}

static bool are_pairs(const fl_texts *list)
{
    for (int i = 0; i < list->count; i++)
        if (!strchr(list->items[i], '=') || list->items[i][0] == '=')
            return false;
    return true;
}

static bool is_in_range(const fl_option *option, const void *field)
{
    const fl_position *position = field;
    switch (option->type) {
    case FL_TYPE_INT:
        return fits(option, *(const int *)field);
    case FL_TYPE_REAL:
    case FL_TYPE_TIME:
        return fits(option, *(const double *)field);
    case FL_TYPE_LENGTH:
        return length_fits(option, *(const fl_length *)field, FL_MAX_PERCENT);
    case FL_TYPE_POSITION:
        return position->anchor <= FL_AT_OFFSET && length_fits(option, position->offset, 100);
    case FL_TYPE_MAYBE:
        return abs(*(const int *)field) <= 1;
    case FL_TYPE_CHOICE:
        return is_choice(option, *(const int *)field);
    case FL_TYPE_TEXT:
        return !*(char *const *)field || **(char *const *)field;
    case FL_TYPE_PAIRS:
        return are_pairs(field);
    case FL_TYPE_COLOUR:
    case FL_TYPE_SWITCH:
    case FL_TYPE_LIST:
        break;
    }
    return true;
}

void fuzz_require_in_range(const fl_option *table, const void *target)
{
    for (const fl_option *option = table; option->name; option++)
        REQUIRE(is_in_range(option, (const char *)target + option->offset));
}

char *fuzz_take_line(char **text)
{
    char *line = *text, *end = strchrnul(line, '\n');
    *text = end + (*end != '\0');
    *end = '\0';
    return line;
}

int fuzz_take_byte(fuzz_input *input)
{
    if (input->size == 0)
        return 0;
    input->size--;
    return *input->data++;
}

void *fuzz_copy(const void *data, size_t size)
{
    void *copy = malloc(size); // NOLINT(clang-analyzer-optin.portability.UnixAPI): glibc takes 0.
    REQUIRE(copy);
    return memcpy(copy, data, size);
}
