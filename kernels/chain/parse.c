/* FFmpeg's spelling of a filter chain. */
#include "chain/chain.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/suggest.h"
#include "chain/registry.h"

typedef struct {
    char text[4096];
} word;

/* No filter's name starts like a number, so a list of numbers needs no quotes, which a shell would eat. */
static bool ends_word(const char *at, const char *stops, const fl_option *option)
{
    if (*at == ',' && option && option->lists_numbers)
        return strspn(at + 1 + strspn(at + 1, " \t\r\n"), "0123456789.-") == 0;
    return strchr(stops, *at) != NULL;
}

/* Reads up to one of `stops` or the end. Quotes and backslashes protect; blanks around the word are dropped.
 * `option`, if not NULL, is the one whose value it may be. */
static fl_status read_word(const char **cursor, const char *stops, const fl_option *option, word *out,
                           fl_error *err)
{
    const char *at = *cursor;
    size_t length = 0, kept = 0;
    bool quoted = false;
    while (isspace((unsigned char)*at))
        at++;
    for (; *at && (quoted || !ends_word(at, stops, option)); at++) {
        if (*at == '\'') {
            quoted = !quoted;
            continue;
        }
        const bool escaped = !quoted && *at == '\\' && at[1];
        at += escaped;
        if (length + 1 == sizeof out->text)
            return fl_fail(err, FL_ERR_USAGE, "a word in the chain is too long; keep it under %zu bytes",
                           sizeof out->text);
        out->text[length++] = *at;
        if (quoted || escaped || !isspace((unsigned char)*at))
            kept = length;
    }
    if (quoted)
        return fl_fail(err, FL_ERR_USAGE, "a quote in the chain is never closed; add a ' after: %.60s",
                       *cursor);
    out->text[kept] = '\0';
    *cursor = at;
    return FL_OK;
}

static fl_status find_option(const fl_link *link, const char *key, const fl_option **option, fl_error *err)
{
    *option = fl_option_find(link->filter->options, key);
    if (*option)
        return FL_OK;
    fl_suggestion suggestion = { .typed = key };
    for (const fl_option *known = link->filter->options; known->name; known++)
        fl_suggestion_offer(&suggestion, known->name);
    fl_error_set(err, "%s has no option '%.60s'", link->filter->name, key);
    fl_suggestion_append(&suggestion, err);
    return FL_ERR_USAGE;
}

static fl_status set_option(fl_link *link, const fl_option *option, const char *value, fl_error *err)
{
    const fl_status status = fl_option_set(option, link->params, value, err);
    if (status == FL_ERR_USAGE)
        fl_error_prefix(err, "%s.%s", link->filter->name, option->name);
    return status;
}

/* "1280x720", where a width and a height come next, is "1280:720": cuts the word, and goes back to the x. */
static void split_size(const fl_option *option, word *read, const char *start, const char **cursor)
{
    int width, height;
    const char *cross = start + strspn(start, " 0123456789");
    if (*cross == 'x' && option[0].type == FL_TYPE_LENGTH && option[1].type == FL_TYPE_LENGTH &&
        fl_parse_size(read->text, INT_MAX, &width, &height)) {
        *strchr(read->text, 'x') = '\0';
        *cursor = cross;
    }
}

/* Reads up to the comma that ends the filter. */
static fl_status read_options(const char **cursor, fl_link *link, fl_error *err)
{
    const fl_filter *filter = link->filter;
    const fl_option *next_bare = filter->options;
    uint64_t given = 0;
    for (;; ++*cursor) {
        word first, second;
        const fl_option *option;
        const char *value = first.text, *start = *cursor;
        FL_TRY(read_word(cursor, "=:,", next_bare, &first, err));
        if (**cursor == '=') {
            ++*cursor;
            FL_TRY(find_option(link, first.text, &option, err));
            FL_TRY(read_word(cursor, ":,", option, &second, err));
            value = second.text;
        } else if (next_bare->name) {
            option = next_bare++;
            split_size(option, &first, start, cursor);
        } else {
            return fl_fail(err, FL_ERR_USAGE, "%s has no option left for the value '%.60s'; remove it",
                           filter->name, value);
        }
        const uint64_t bit = UINT64_C(1) << (option - filter->options);
        if (given & bit)
            return fl_fail(err, FL_ERR_USAGE, "%s.%s is set twice; keep one", filter->name, option->name);
        given |= bit;
        FL_TRY(set_option(link, option, value, err));
        if (**cursor != ':' && **cursor != 'x')
            return FL_OK;
    }
}

fl_status fl_link_parse(fl_link *link, const char *text, fl_error *err)
{
    FL_TRY(read_options(&text, link, err));
    return *text ? fl_fail(err, FL_ERR_USAGE, "%s has '%.60s' left over; separate options with ':'",
                           link->filter->name, text)
                 : FL_OK;
}

fl_status fl_chain_parse(fl_chain *chain, const char *text, fl_error *err)
{
    for (const char *cursor = text; *cursor; cursor += *cursor == ',') {
        word name;
        FL_TRY(read_word(&cursor, "=,", NULL, &name, err));
        if (!name.text[0] && *cursor != '=')
            continue;
        const fl_filter *filter;
        fl_link *link;
        if (isdigit((unsigned char)name.text[0]))
            return fl_fail(err, FL_ERR_USAGE,
                           "'%.60s' follows a comma, which starts the next filter; write "
                           "decimals with a point and separate options with ':'",
                           name.text);
        FL_TRY(fl_filter_find(name.text, &filter, err));
        FL_TRY(fl_chain_add(chain, filter, &link, err));
        if (*cursor == '=') {
            cursor++;
            FL_TRY(read_options(&cursor, link, err));
        }
    }
    return FL_OK;
}
