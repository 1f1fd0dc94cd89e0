/* The commands. Each has a file of its own. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "request/options.h"

enum exit_code { EXIT_PASS, EXIT_WRONG, EXIT_UNANSWERED, EXIT_INTERRUPTED = 130 };

struct command {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *help; /* What it does, and examples. */
    unsigned groups;  /* The option groups that it takes. */
    /* If it sets `error`, main prints that. */
    enum exit_code (*run)(const struct options *options, struct message *error);
};

extern const struct command verify_command, check_command, run_command, explain_command,
    list_command, report_command, merge_command, diff_command, vectors_command;

enum { COMMAND_COUNT = 9 };

/* Ended by NULL. */
extern const struct command *const commands[COMMAND_COUNT + 1];

#endif
