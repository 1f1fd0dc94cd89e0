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

/* Whether a check measures the error of every result. It does under a bound, and for a function
 * whose exact values are known. */
static inline bool ulps_measured(const struct operation *op, const struct contract *c) {
    const bool is_function = op->kind == OPERATION_MATH || op->kind == OPERATION_BARE;
    return c->bounded ||
           (is_function && format_is_float(op->result) && op->reference != op->result);
}

/* Whether a bound may pass a zero in place of a result of the other sign, or the reverse. */
static inline bool ulps_excuse_sign(const struct contract *c) {
    return contract_has_bound(c, BOUND_ABS) || (c->ignore & IGNORE_ZERO_SIGN);
}

/* Whether C's Annex F fixes a function's result, as it does exp(0), tanh(Inf) and log(1). Some
 * operand of such an input is 0, 1, Inf or NaN. */
bool ulps_must_be_exact(const struct operation *op, struct input input);

/* Whether a result that differs from the expected one fails under any bound. It does if either or
 * the exact value is NaN or Inf, if their signs differ and either is zero, or if the result must be
 * exact. */
bool ulps_special(const struct operation *op, const struct contract *c, struct input input,
                  struct expected expected, uint64_t got);

/* |got - exact| in the unit of each kind of bound, rounded up. An ulp is that of the result's
 * format at the exact value. */
struct error {
    double in[BOUND_KINDS];
    bool of_normal; /* The exact value is no smaller than the least normal. */
};

/* `got` must be finite. */
struct error error_of(const struct operation *op, const struct contract *c, struct input input,
                      uint64_t got);

/* Whether it meets any one of the contract's bounds. */
bool error_is_within(const struct contract *c, struct error error);

static inline double ulps_of(const struct operation *op, const struct contract *c,
                             struct input input, uint64_t got) {
    return error_of(op, c, input, got).in[BOUND_ULP];
}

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
