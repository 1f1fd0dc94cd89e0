/* Rounds arrays of doubles to a format, for the exact tier. The contract's results for NaN, Inf and
 * overflow are computed once by the direct tier, and stored here. */
#ifndef ORACLE_FAST_ROUNDER_H
#define ORACLE_FAST_ROUNDER_H

#include "oracle/operation/classes.h"
#include "oracle/operation/contract.h"
#include "oracle/operation/expected.h"

/* Stored in place of a rule where the vector code cannot decide, and the direct tier must. */
enum { RULE_UNDECIDED = EXPECT_OPEN + 1 };

/* The most elements in one call. */
enum { ROUNDER_PIECE = 512 };

/* Each pair has the entry for positive values first, and then the one for negative values. */
struct rounder {
    const struct format *format;
    enum rounding mode;
    double largest;
    double flush_below[2];     /* Before rounding, smaller magnitudes become zero. */
    uint32_t least_kept;       /* After rounding, smaller magnitude codes become zero. */
    struct expected beyond[2]; /* The result of overflow. */
    struct expected infinity[2];
    struct expected nan;
    struct expected zero;
};

struct rounder rounder_make(const struct format *f, const struct contract *c);

/* Writes the bits and the rule of each expected result. Returns false only if no rule is
 * EXPECT_OPEN or RULE_UNDECIDED. */
bool rounder_answer(const struct rounder *r, const double *values, size_t n, void *bits,
                    uint8_t *rules);

/* Replaces each value by the float that it rounds to. The format must have infinities. */
void rounder_round(const struct rounder *r, double *values, size_t n);

/* Replaces each value by the whole number that it rounds to. */
void rounder_wholes(enum rounding mode, double *values, size_t n);

/* Gives each value the class that class_of would give it if all its operands were normal. */
void rounder_classify(const struct rounder *r, const double *values, size_t n, uint8_t *classes);

#endif
