/* How far a result is from the exact value, by the direct tier. */
#ifndef ORACLE_REFERENCE_ULPS_H
#define ORACLE_REFERENCE_ULPS_H

#include "oracle/reference/direct.h"

/* No error is said to be more than this. */
#define ULPS_MOST 1e38

/* The error that counts for a result which is the right one. One too small for the filter to tell
 * is 0. So is one of more than an ulp, which comes of a contract that saturates or flushes. */
static inline double ulps_if_right(double error) {
    return error >= 0x1p-14 && error <= 1 + 0x1p-10 ? error : 0;
}

/* Whether a check measures the error of every result: one of a math function, or with a bound. */
static inline bool ulps_measured(const struct operation *op, const struct contract *c) {
    return op->kind == OPERATION_MATH || c->bounded;
}

/* Whether C's Annex F fixes a function's result, as it does exp(0), tanh(Inf) and log(1). Some
 * operand of such an input is 0, 1, Inf or NaN. */
bool ulps_must_be_exact(const struct operation *op, struct input input);

/* Whether a result that is not the right one is beyond any bound: a wrong NaN or infinity, a wrong
 * sign where it or the right one is zero, or a result that must be exact. */
bool ulps_special(const struct operation *op, struct input input, struct expected expected,
                  uint64_t got);

/* |got - exact| in units of the result's last place at the exact value, for a finite `got`. */
double ulps_of(const struct operation *op, const struct contract *c, struct input input,
               uint64_t got);

/* Whether a result is the right one, or is within the contract's bound. */
bool ulps_passes(const struct operation *op, const struct contract *c, struct input input,
                 struct expected expected, uint64_t got);

/* Whether a bound would still say something: it is 1 ulp, or keeps the first three bits. */
static inline bool ulps_is_a_bound(const struct format *f, double error) {
    return error <= 1 || error <= (double)bits_one(f->mantissa) / 8;
}

/* The least bound, of four or five digits, that an error is within. */
struct word ulps_bound(double error);

#endif
