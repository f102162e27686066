#include "chain/registry.h"
#include "cli/command.h"
#include "pipeline/json.h"

static json_t *describe_option(const fl_option *option)
{
    json_t *described = json_pack("{ss ss ss}", "name", option->name, "help", option->help, "values",
                                  fl_option_values(option).text);
    json_t *more = NULL, *choices = json_array();
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        fl_json_append(&choices, json_string(*choice));
    if (option->type == FL_TYPE_INT || option->type == FL_TYPE_LENGTH)
        more = json_pack("{ss si si si}", "type", option->type == FL_TYPE_INT ? "integer" : "length", "min",
                         (int)option->min, "max", (int)option->max, "default", (int)option->initial);
    else if (option->type == FL_TYPE_REAL)
        more = json_pack("{ss sf sf sf}", "type", "number", "min", option->min, "max", option->max, "default",
                         option->initial);
    else if (option->type == FL_TYPE_CHOICE)
        more = json_pack("{ss sO ss}", "type", "choice", "choices", choices, "default",
                         fl_option_default(option).text);
    else if (option->type == FL_TYPE_SWITCH)
        more = json_pack("{ss sb}", "type", "switch", "default", option->initial != 0);
    else if (option->type == FL_TYPE_POSITION)
        more = json_pack("{ss si si sO}", "type", "position", "min", (int)option->min, "max",
                         (int)option->max, "choices", choices);
    else
        more = json_pack("{ss}", "type", option->type == FL_TYPE_COLOUR ? "color" : "text");
    if (json_object_update(described, more) != 0) {
        json_decref(described);
        described = NULL;
    }
    if (option->initial_text)
        fl_json_set(&described, "default", json_string(option->initial_text));
    json_decref(more);
    json_decref(choices);
    return described;
}

static json_t *describe_filter(const fl_filter *filter)
{
    json_t *options = json_array();
    for (const fl_option *option = filter->options; option->name; option++)
        fl_json_append(&options, describe_option(option));
    return json_pack("{ss ss ss so}", "name", filter->name, "help", filter->help, "details", filter->details,
                     "options", options);
}

static void print_filter(const fl_filter *filter)
{
    printf("%s: %s\n", filter->name, filter->help);
    for (const fl_option *option = filter->options; option->name; option++)
        fl_print_option(option->name, option);
}

static int run(const fl_command *command, char **words)
{
    fl_listing listing = { 0 };
    fl_arguments arguments;
    if (!fl_arguments_read(&arguments, command, words,
                           (fl_binding[]){ { fl_listing_flags, &listing }, { 0 } }))
        return arguments.exit_status;

    const fl_filter *named[2] = { NULL };
    fl_error err;
    if (arguments.operands[0] && fl_filter_find(arguments.operands[0], &named[0], &err) != FL_OK)
        return fl_exit_with(FL_ERR_USAGE, &err);
    const fl_filter *const *filters = named[0] ? named : fl_filters;

    if (listing.json) {
        json_t *described = json_array();
        for (; *filters; filters++)
            fl_json_append(&described, describe_filter(*filters));
        return fl_print_json(json_pack("{so}", "filters", described));
    }
    for (; *filters; filters++) {
        print_filter(*filters);
        if (named[0]) {
            putchar('\n');
            fl_print_paragraph(named[0]->details);
        }
        if (filters[1])
            putchar('\n');
    }
    return FL_EXIT_DONE;
}

const fl_command fl_command_filters = {
    .name = "filters",
    .operands = "[NAME]",
    .max_operands = 1,
    .summary = "List the filters, with their options, ranges and defaults",
    .details = "A chain is name=key=value:key=value,name. Bare values set the options in the order shown,\n"
               "so gaussian=2 is gaussian=sigma=2.\n",
    .run = run,
};
