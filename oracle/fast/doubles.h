/* The operations on arrays of doubles, for the exact tier. Operands have at most 24 significant
 * bits. Each result is either exact, or strictly between the same two 25-bit numbers as the exact
 * value. So rounding it to 24 bits or fewer gives the correctly rounded result, in any mode. */
#ifndef ORACLE_FAST_DOUBLES_H
#define ORACLE_FAST_DOUBLES_H

#include "oracle/format/format.h"

#include <string.h>

enum relation { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

struct doubles {
    size_t n;
    const double *x;
    const double *y; /* Zeros, for a function of one operand. */
    const double *z;
    const struct format *format; /* Of x and y; NULL if they may be anything. */
    bool down;                   /* The contract rounds down, so x - x is -0. */
    unsigned relations;          /* For a comparison, the relations for which it is true. */
    bool sorted; /* Every x lies between the first and the last, which are finite and not 0. */
};

typedef void doubles_function(double *restrict out, const struct doubles *in);

doubles_function doubles_same, doubles_add, doubles_sub, doubles_mul, doubles_div, doubles_fma,
    doubles_sqrt, doubles_recip, doubles_neg, doubles_abs, doubles_inc, doubles_dec, doubles_min,
    doubles_max, doubles_minimum, doubles_maximum, doubles_nextafter, doubles_fmod,
    doubles_remainder, doubles_compare;

/* Converts a number to a double. A significand of more than 53 bits is rounded to odd. */
double double_of(struct number x);

#define DOUBLE_SIGN (UINT64_C(1) << 63)
#define DOUBLE_EXPONENT (UINT64_C(0x7FF) << 52)

static inline uint64_t double_bits(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

INLINE int32_t float_bits(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINE float float_from_bits(int32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline double f32_value(uint32_t bits) {
    return float_from_bits((int32_t)bits);
}

/* 2^n, for a normal double. */
static inline double double_power(int n) {
    return double_from_bits((uint64_t)(n + 1023) << 52);
}

/* The largest power of two that is at most |x|, or `least` if that is larger. */
static inline double double_binade(double x, double least) {
    const double power = double_from_bits(double_bits(x) & DOUBLE_EXPONENT);
    return power > least ? power : least;
}

#endif
