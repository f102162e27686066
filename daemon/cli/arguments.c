/* Reads a command's words into its option tables. */
#include "cli/command.h"

#include <string.h>

#include "base/log.h"
#include "base/suggest.h"

typedef struct {
    bool quiet, verbose, help;
} common;

static const fl_option common_flags[] = {
    { FL_OPTION_SWITCH(common, quiet), .flag = "quiet", .letter = 'q', .help = "Log only errors" },
    { FL_OPTION_SWITCH(common, verbose), .flag = "verbose", .letter = 'v',
      .help = "Log details, and libav's warnings" },
    { FL_OPTION_SWITCH(common, help), .flag = "help", .letter = 'h', .help = "Show this help" },
    { 0 },
};

enum { MAX_BINDINGS = 12 };

/* On success the binding's `keys` is the one option. */
static fl_status find_flag(const char *word, const fl_binding *bindings, fl_binding *found, fl_error *err)
{
    const bool is_long = word[1] == '-';
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 1 + is_long, "="), word + 1 + is_long);
    fl_suggestion suggestion = { .typed = name };
    for (; bindings->keys; bindings++) {
        for (const fl_option *option = bindings->keys; option->name; option++) {
            if (!option->flag)
                continue;
            if (is_long ? strcmp(option->flag, name) == 0
                        : option->letter && option->letter == word[1] && !word[2]) {
                *found = (fl_binding){ option, bindings->target };
                return FL_OK;
            }
            fl_suggestion_offer(&suggestion, option->flag);
        }
    }
    fl_error_set(err, "there is no option '%s%s'", is_long ? "--" : "-", name);
    if (suggestion.best)
        fl_error_append(err, "; did you mean '--%s'?", suggestion.best);
    else
        fl_error_append(err, "; --help lists them");
    return FL_ERR_USAGE;
}

/* Leaves the cursor on the last word that the flag took. */
static fl_status read_flag(char ***cursor, const fl_binding *bindings, fl_error *err)
{
    const char *word = **cursor, *equals = strchr(word, '=');
    fl_binding flag;
    FL_TRY(find_flag(word, bindings, &flag, err));
    const char *value = equals ? equals + 1 : flag.keys->value_name ? *++*cursor : "true";
    if (!value)
        return fl_fail(err, FL_ERR_USAGE, "%s needs a value; add its %s", word, flag.keys->value_name);
    const fl_status status = fl_option_set(flag.keys, flag.target, value, err);
    if (status == FL_ERR_USAGE)
        fl_error_prefix(err, "--%s", flag.keys->flag);
    return status;
}

static fl_status read_words(fl_arguments *arguments, const fl_command *command, char **words,
                            const fl_binding *bindings, fl_error *err)
{
    int count = 0;
    for (bool flags_ended = false; *words; words++) {
        const char *word = *words;
        if (!flags_ended && strcmp(word, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && word[0] == '-' && word[1])
            FL_TRY(read_flag(&words, bindings, err));
        else if (count == command->max_operands || !*word)
            return fl_fail(err, FL_ERR_USAGE, "'%s' is %s; use: framelathe %s %s", word,
                           *word ? "one word too many" : "an empty name", command->name, command->operands);
        else
            arguments->operands[count++] = word;
    }
    return count >= command->min_operands
               ? FL_OK
               : fl_fail(err, FL_ERR_USAGE, "a name is missing; use: framelathe %s %s", command->name,
                         command->operands);
}

bool fl_arguments_read(fl_arguments *arguments, const fl_command *command, char **words,
                       const fl_binding *bindings)
{
    common flags = { 0 };
    fl_binding all[MAX_BINDINGS] = { 0 };
    int count = 0;
    for (; bindings[count].keys; count++)
        all[count] = bindings[count];
    all[count] = (fl_binding){ common_flags, &flags };

    fl_error err;
    *arguments = (fl_arguments){ 0 };
    const fl_status status = read_words(arguments, command, words, all, &err);
    if (flags.help) {
        fl_print_help(command, all);
        return false;
    }
    arguments->sets_log_level = flags.quiet || flags.verbose;
    if (arguments->sets_log_level)
        fl_log_set_level(flags.verbose ? FL_LOG_DEBUG : FL_LOG_ERROR);
    arguments->exit_status = fl_exit_with(status, &err);
    return status == FL_OK;
}
