/* Arithmetic on numbers with 128-bit significands, to work back from a result to its operands. It
 * uses only integers, so the host's floating-point environment cannot change an input. */
#ifndef SWEEPS_INPUTS_DYADIC_H
#define SWEEPS_INPUTS_DYADIC_H

#include "oracle/format/format.h"

__extension__ typedef unsigned __int128 uint128;

/* significand * 2^exponent, where the significand has at most 127 bits. */
struct dyadic {
    bool negative;
    uint128 significand;
    int exponent;
};

/* Where one magnitude lies relative to another. Negating a side gives the opposite one. */
enum side { SIDE_BELOW = -1, SIDE_ON = 0, SIDE_ABOVE = 1 };

static inline int wide_length(uint128 x) {
    return x > UINT64_MAX ? 64 + bits_length((uint64_t)(x >> 64)) : bits_length((uint64_t)x);
}

/* The exponent `top` for which 2^(top - 1) <= |x| < 2^top. */
static inline int dyadic_top(struct dyadic x) {
    return x.exponent + wide_length(x.significand);
}

static inline struct dyadic dyadic_with_top(bool negative, uint128 significand, int top) {
    return (struct dyadic){negative, significand, top - wide_length(significand)};
}

/* The value of a pattern. Inf and NaN count as zero. */
struct dyadic dyadic_of(const struct format *f, uint64_t bits);

/* The same value with an odd significand, unless it is zero. */
struct dyadic dyadic_reduced(struct dyadic x);

/* The two significands must have at most 127 bits together. */
struct dyadic dyadic_multiply(struct dyadic x, struct dyadic y);

/* An inexact difference or quotient has a sticky last bit, so it is never mistaken for a float. */
struct dyadic dyadic_subtract(struct dyadic x, struct dyadic y);

/* y's significand must have at most 64 bits. Dividing by zero gives x. */
struct dyadic dyadic_divide(struct dyadic x, struct dyadic y);

/* The bits of x, rounded toward zero and clamped to the format's finite range. */
uint64_t dyadic_truncate(const struct format *f, struct dyadic x);

/* The pattern `steps` away from x in magnitude, on the given side. One step gives the nearest that
 * is strictly on that side. A float stops at zero and at the largest value. SIDE_ON gives
 * dyadic_truncate. */
uint64_t dyadic_beside(const struct format *f, struct dyadic x, enum side side, uint64_t steps);

#endif
