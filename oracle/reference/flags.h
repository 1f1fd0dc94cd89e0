/* The IEEE 754 exception flags of an operation, from the direct tier, in TestFloat's bits. */
#ifndef ORACLE_REFERENCE_FLAGS_H
#define ORACLE_REFERENCE_FLAGS_H

#include "oracle/reference/direct.h"

enum {
    FLAG_INEXACT = 1,
    FLAG_UNDERFLOW = 2,
    FLAG_OVERFLOW = 4,
    FLAG_DIVIDE = 8,
    FLAG_INVALID = 16
};

struct flagged {
    struct expected expected;
    unsigned flags;
    /* Those that may be raised or not, as inexact may when rounding to a whole number. */
    unsigned optional;
};

/* The standard gives no flags to an operation that flushes, rounds twice or only comes close. */
static inline bool flags_defined(const struct contract *c) {
    return contract_uses_only(c,
                              (const char *const[]){"round", "overflow", "nan", "negative", NULL});
}

/* For a contract whose flags are defined. */
struct flagged flags_answer(const struct operation *op, const struct contract *c,
                            struct input input);

/* The flags that running code must raise, and those that it may. */
struct flag_rule {
    uint8_t required;
    uint8_t allowed;
};

/* As flags_answer, with the leeway that C's Annex F gives a math function. */
struct flag_rule flags_live(const struct operation *op, const struct contract *c,
                            struct input input);

/* Whether flags_live serves a contract. A math function may have a bound. */
bool flags_live_defined(const struct operation *op, const struct contract *c);

extern const char *const flag_names[];

/* The result that goes with those flags: a NaN, where direct_may_give_nan holds. */
uint64_t flags_ieee_result(const struct format *f, struct expected expected);

/* "05 (overflow, inexact)". */
struct word flags_text(unsigned flags);

#endif
