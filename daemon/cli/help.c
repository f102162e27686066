#include "cli/command.h"

#include <string.h>

enum { TERM_COLUMNS = 26, LINE_COLUMNS = 100 };

static void print_wrapped(const char *term, int indent, const char *text)
{
    int column = printf("%s%-*s", *term ? "  " : "", *term ? indent - 3 : indent - 1, term);
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_COLUMNS)
            column = printf("\n%*s", indent - 1, "") - 1;
        column += printf(" %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

void fl_print_paragraph(const char *text)
{
    print_wrapped("", 2, text);
}

void fl_print_option(const char *term, const fl_option *option)
{
    const fl_phrase values = fl_option_values(option), initial = fl_option_default(option);
    const bool is_plain_flag = option->flag && option->type == FL_TYPE_SWITCH;
    fl_error text;
    fl_error_set(&text, "%s", option->help);
    if (initial.text[0] && !is_plain_flag)
        fl_error_append(&text, " (%s%sdefault: %s)", values.text, values.text[0] ? "; " : "", initial.text);
    print_wrapped(term, TERM_COLUMNS, text.text);
}

void fl_print_help(const fl_command *command, const fl_binding *bindings)
{
    printf("Usage: framelathe %s %s%s[options]\n%s.\n\nOptions:\n", command->name, command->operands,
           *command->operands ? " " : "", command->summary);
    for (; bindings->keys; bindings++) {
        for (const fl_option *option = bindings->keys; option->name; option++) {
            if (!option->flag)
                continue;
            fl_error term = { "" };
            if (option->letter)
                fl_error_set(&term, "-%c, ", option->letter);
            fl_error_append(&term, "--%s %s", option->flag, option->value_name ? option->value_name : "");
            fl_print_option(term.text, option);
        }
    }
    if (command->details)
        printf("\n%s", command->details);
}
