/* A check's failures as its record tells them: a few statements, whose counts add up to its
 * mismatches. */
#ifndef RESULTS_STATEMENT_H
#define RESULTS_STATEMENT_H

#include "results/check.h"

enum pattern_kind {
    PATTERN_OTHER,
    PATTERN_CONTRACT,
    PATTERN_FORMAT,
    PATTERN_CONSTANT,
    PATTERN_RATIO,
    PATTERN_IGNORED_BITS,
    PATTERN_OPERAND,
    PATTERN_TAIL,
    PATTERN_LANES,
    PATTERN_UNSTABLE,
    PATTERN_INACCURATE,
    PATTERN_KINDS
};

extern const char *const pattern_kind_names[PATTERN_KINDS];

/* The kind of pattern that makes a claim, wherever its results lie. */
enum pattern_kind pattern_kind_of(const struct claim *claim);

struct statement {
    enum pattern_kind kind;
    uint64_t count;
    struct message text;
    struct extent wrong_x[2];
    struct claim claim;
    struct errors errors;
    bool has_example;
    struct example example;
    const char *finding; /* The name of the finding that it only repeats, or NULL. */
};

struct statements {
    size_t count;
    struct statement at[MOST_PATTERNS + FINDING_COUNT + 1];
};

/* The largest first. Free it. */
struct statements *statements_of(const struct check *check);

#endif
