/* The options, as one table that feeds the parser, the help and the replay commands. */
#ifndef REQUEST_OPTIONS_H
#define REQUEST_OPTIONS_H

#include "base/process.h"
#include "oracle/operation/contract.h"

#include <stdio.h>

enum option_group {
    GROUP_SUBJECT = 1,
    GROUP_CONTRACT = 2,
    GROUP_PLACE = 4, /* Where and how the subject runs. */
    GROUP_INPUTS = 8,
    GROUP_RUN = 16,
    GROUP_SPLIT = 32,
    GROUP_RECORD = 64,
    GROUP_REPORT = 128,
    GROUP_EXPLAIN = 256,
    GROUP_SCALES = 512,
    GROUP_NOTE = 1024,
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
    OPTION_VECTORS,
    OPTION_LIBRARY,
    OPTION_CALLABLE,
    OPTION_SETUP,
    OPTION_LANES,
    OPTION_PACKING,
    OPTION_NAME,
    OPTION_AGAINST,
    OPTION_AGAINST_ARRAY,
    OPTION_AGAINST_PYTHON,
    OPTION_AGAINST_CALLABLE,
    OPTION_CONTRACT, /* The first of the contract's parts, which have a table of their own. */
    OPTION_SCALE = OPTION_CONTRACT + MOST_CONTRACT_PARTS,
    OPTION_ZERO,
    OPTION_DEVICE,
    OPTION_HOST_ENV,
    OPTION_TIMEOUT,
    OPTION_QUICK,
    OPTION_FULL,
    OPTION_RANGE,
    OPTION_SHAPES,
    OPTION_SEED,
    OPTION_ORACLE,
    OPTION_MEMORY,
    OPTION_THREADS,
    OPTION_SHARD,
    OPTION_RESUME,
    OPTION_JSON,
    OPTION_HTML,
    OPTION_JUNIT,
    OPTION_MARKDOWN,
    OPTION_BASELINE,
    OPTION_TITLE,
    OPTION_NOTE,
    OPTION_GOT,
    OPTION_COUNT
};

/* In the order of enum packing, and ended by NULL. */
extern const char *const packing_names[];

struct options {
    char **argv; /* The whole command line. */
    bool help;
    struct strings arguments;
    struct strings values[OPTION_COUNT]; /* As typed; "" for an option that takes none. */
};

/* words[0] is the command's name. Free the options even if this fails. */
bool options_parse(struct options *options, size_t count, char *const words[], unsigned groups,
                   struct message *error);

struct options options_copy(const struct options *options);

/* Gives an option the values that it has in `from`, as well as its own if it repeats, and otherwise
 * in their place. So --quick takes the place of --full, too. */
void options_take(struct options *options, const struct options *from, enum option_id id);

void options_free(struct options *options);

void options_print_help(unsigned groups);

struct option_row {
    const char *name;
    const char *value; /* NULL for an option that takes none. */
    enum option_group group;
    const char *help;
    bool repeats;
    const char *const *choices; /* For completion: ended by NULL, or NULL. */
};

/* An id that no part of a contract uses has a row that is in no group. */
struct option_row option_row(enum option_id id);

static inline const char *option_name(enum option_id id) {
    return option_row(id).name;
}

/* An option's value, or NULL if it was not given. */
const char *option(const struct options *options, enum option_id id);

/* The index of an option's value among `names`, or 0 if it was not given; -1 on error. */
int option_choice(const struct options *options, enum option_id id, const char *const names[],
                  struct message *error);

/* Reads a whole number. Leaves `*value` alone if the option was not given. */
bool option_whole(const struct options *options, enum option_id id, uint64_t least, uint64_t most,
                  uint64_t *value, struct message *error);

/* Appends the options of some groups, as they would be typed again. */
void options_repeat(const struct options *options, unsigned groups, struct strings *to);

/* Prints them as keywords of a call in Python, each after a comma. */
void options_print_keywords(const struct options *options, unsigned groups, FILE *file);

#endif
