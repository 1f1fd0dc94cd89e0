/* How far a result is from the exact value, by the direct tier. */
#ifndef ORACLE_ULPS_H
#define ORACLE_ULPS_H

#include "oracle/direct.h"

/* No error is said to be more than this. */
#define ULPS_MOST 1e38

/* Whether a check measures the error of every result: one of a math function, or with a bound. */
static inline bool ulps_measured(const struct operation *op, const struct contract *c) {
    return op->kind == OPERATION_MATH || c->bounded;
}

/* |got - exact| in units of the format's last place at the exact value. Both must be finite. */
double ulps_between(const struct format *f, struct number exact, uint64_t got);

/* Whether a result that is not the right one is a wrong NaN, infinity or sign of zero. */
bool ulps_special(const struct format *f, struct want want, uint64_t got);

/* The error of a finite result, where the right one is finite too. */
double ulps_of(const struct operation *op, const struct contract *c, struct input input,
               uint64_t got);

/* Whether a result is the right one, or is within the contract's bound. */
bool ulps_passes(const struct operation *op, const struct contract *c, struct input input,
                 struct want want, uint64_t got);

/* The least bound, of four or five digits, that an error is within. */
struct word ulps_bound(double error);

#endif
