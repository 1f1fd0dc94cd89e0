/* Rounds vectors of doubles into a format, for the exact tier. What a contract does with NaN, Inf
 * and overflow is asked of the direct tier once, and kept here. */
#ifndef ORACLE_FAST_ROUNDER_H
#define ORACLE_FAST_ROUNDER_H

#include "oracle/operation/classes.h"
#include "oracle/operation/contract.h"
#include "oracle/operation/expected.h"

/* In place of a rule: the vector code could not say, and the direct tier must. */
enum { RULE_UNDECIDED = EXPECT_OPEN + 1 };

/* The most elements in one call. */
enum { ROUNDER_PIECE = 512 };

struct rounder {
    const struct format *format;
    enum rounding mode;
    double largest;
    double flush_below[2];     /* Magnitudes under this become zero: positive, and negative. */
    uint32_t least_kept;       /* Magnitude codes under this become zero after it. */
    struct expected beyond[2]; /* For overflow, positive and negative. */
    struct expected infinity[2];
    struct expected nan;
};

struct rounder rounder_make(const struct format *f, const struct contract *c);

/* Writes the bits and the rule of each answer. Returns whether any rule is EXPECT_OPEN or
 * undecided. */
bool rounder_answer(const struct rounder *r, const double *values, size_t n, void *bits,
                    uint8_t *rules);

/* Replaces each value by the float that it rounds to. The format must have infinities. */
void rounder_round(const struct rounder *r, double *values, size_t n);

/* Replaces each value by the whole number that it rounds to. */
void rounder_wholes(enum rounding mode, double *values, size_t n);

/* Gives each value the class that class_of does, if its operands are normal. */
void rounder_classify(const struct rounder *r, const double *values, size_t n, uint8_t *classes);

#endif
