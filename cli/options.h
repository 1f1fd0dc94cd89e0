/* The options, as one table that feeds the parser, the help and the replay commands. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/process.h"

#include <stdio.h>

enum option_group {
    GROUP_SUBJECT = 1,
    GROUP_CONTRACT = 2,
    GROUP_PLACE = 4, /* Where and how the subject runs. */
    GROUP_RUN = 8,
    GROUP_EXPLAIN = 16,
};

enum option_id {
    OPTION_EXPR,
    OPTION_INCLUDE,
    OPTION_LINK,
    OPTION_CFLAGS,
    OPTION_LANG,
    OPTION_TYPE,
    OPTION_ARRAY,
    OPTION_ARCH,
    OPTION_PYTHON,
    OPTION_IMPORT,
    OPTION_EXEC,
    OPTION_LIBRARY,
    OPTION_NAME,
    OPTION_ROUND,
    OPTION_OVERFLOW,
    OPTION_FLUSH,
    OPTION_VIA,
    OPTION_UNFUSED,
    OPTION_NAN,
    OPTION_DEVICE,
    OPTION_HOST_ENV,
    OPTION_TIMEOUT,
    OPTION_QUICK,
    OPTION_FULL,
    OPTION_RANGE,
    OPTION_ORACLE,
    OPTION_MEMORY,
    OPTION_THREADS,
    OPTION_SEED,
    OPTION_JSON,
    OPTION_GOT,
    OPTION_COUNT
};

struct options {
    const char *program;
    bool help;
    struct strings arguments;
    struct strings values[OPTION_COUNT]; /* As typed; "" for an option that takes none. */
};

/* argv[0] is the command's name. Free the options even if this fails. */
bool options_parse(struct options *options, int argc, char **argv, unsigned groups,
                   struct message *error);

void options_free(struct options *options);

void options_print_help(unsigned groups);

const char *option_name(enum option_id id);

/* An option's value, or NULL if it was not given. */
const char *option(const struct options *options, enum option_id id);

/* The index of an option's value among `names`, or 0 if it was not given; -1 on error. */
int option_choice(const struct options *options, enum option_id id, const char *const names[],
                  struct message *error);

/* Appends the options of some groups, as they would be typed again. --json is left out. */
void options_repeat(const struct options *options, unsigned groups, struct strings *to);

#endif
