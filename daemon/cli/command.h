/* The program's commands, and how they read their arguments. Threads: the main thread. */
#pragma once

#include <jansson.h>

#include "service/outcome.h"

typedef struct fl_command fl_command;

struct fl_command {
    const char *name;
    const char *operands; /* For help: "INPUT OUTPUT". */
    int min_operands, max_operands;
    const char *summary;
    const char *details; /* Follows the options in the command's own help. May be NULL. */
    /* `words` follow the command's name and end with NULL. Returns the exit status. */
    int (*run)(const fl_command *command, char **words);
};

extern const fl_command fl_command_convert, fl_command_run, fl_command_check, fl_command_status,
    fl_command_filters, fl_command_devices, fl_command_bench;

typedef struct {
    const char *operands[2]; /* NULL for those not given. */
    bool sets_log_level;
    int exit_status;
} fl_arguments;

/* Reads flags into the bindings, which end with { 0 }. False if the command is not to go on, because help or
 * an error has been printed; `exit_status` is then set. */
FL_MUST_USE bool fl_arguments_read(fl_arguments *arguments, const fl_command *command, char **words,
                                   const fl_binding *bindings);

void fl_print_help(const fl_command *command, const fl_binding *bindings);
void fl_print_paragraph(const char *text);
/* A term, and beside it what an option does, takes and defaults to. */
void fl_print_option(const char *term, const fl_option *option);

/* Both end a command: they log any failure, and return the exit status. The value is taken over. */
int fl_exit_with(fl_status status, const fl_error *err);
int fl_print_json(json_t *value);

/* For commands whose only option is --json. */
typedef struct {
    bool json;
} fl_listing;
extern const fl_option fl_listing_flags[];

/* For commands that take -f. */
typedef struct {
    fl_texts filters;
} fl_chain_flags;
extern const fl_option fl_chain_keys[];
FL_MUST_USE fl_status fl_chain_from_flags(fl_chain *chain, const fl_chain_flags *flags, fl_error *err);
