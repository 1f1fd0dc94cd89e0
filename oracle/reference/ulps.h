/* Measures the error of a result in ulps, against the direct tier's exact value. */
#ifndef ORACLE_REFERENCE_ULPS_H
#define ORACLE_REFERENCE_ULPS_H

#include "oracle/reference/direct.h"

/* Larger errors are reported as this. */
#define ULPS_MOST 1e38

/* The error to record for a result that is the expected one. An error too small for the filter to
 * measure counts as 0. So does one above an ulp, which means that the contract saturates or
 * flushes. */
static inline double ulps_of_expected(double error) {
    return error >= 0x1p-14 && error <= 1 + 0x1p-10 ? error : 0;
}

/* Whether a check measures the error of every result. It does for a math function, and for a
 * contract with an error bound. */
static inline bool ulps_measured(const struct operation *op, const struct contract *c) {
    return op->kind == OPERATION_MATH || c->bounded;
}

/* Whether C's Annex F fixes a function's result, as it does exp(0), tanh(Inf) and log(1). Some
 * operand of such an input is 0, 1, Inf or NaN. */
bool ulps_must_be_exact(const struct operation *op, struct input input);

/* Whether a result that differs from the expected one fails under any bound. It does if either is
 * NaN or Inf, if their signs differ and either is zero, or if the result must be exact. */
bool ulps_special(const struct operation *op, struct input input, struct expected expected,
                  uint64_t got);

/* |got - exact|, in ulps of the result's format at the exact value. `got` must be finite. */
double ulps_of(const struct operation *op, const struct contract *c, struct input input,
               uint64_t got);

/* Whether a result is the expected one, or is within the contract's bound. */
bool ulps_passes(const struct operation *op, const struct contract *c, struct input input,
                 struct expected expected, uint64_t got);

/* Whether an error is small enough to be a useful bound: it is at most 1 ulp, or leaves the first
 * three bits correct. */
static inline bool ulps_is_a_bound(const struct format *f, double error) {
    return error <= 1 || error <= (double)bits_one(f->mantissa) / 8;
}

/* An error as text, rounded up to four or five digits so that it can serve as a bound. */
struct word ulps_bound(double error);

/* The same, to three digits. */
struct word error_text(double error);

#endif
