/* Moves numbers into and out of MPFR, exactly. They live in one limb of our own, by MPFR's custom
 * interface, because mpfr_get_ui allocates and would cost more than the rounding does. */
#ifndef ORACLE_REFERENCE_MPFR_NUMBER_H
#define ORACLE_REFERENCE_MPFR_NUMBER_H

#include "oracle/format/format.h"

#include <mpfr.h>

_Static_assert(GMP_NUMB_BITS == 64, "one limb must hold a significand");

/* The precision for a value that is cut toward zero and then given to real_to_odd. */
enum { CUT_PRECISION = 63 };

/* An exponent beyond any format's. real_to_odd moves a value that is further out to there. */
enum { REAL_FAR = 9999 };

/* `value` points to `limb`, so a real must not be copied. */
struct real {
    mpfr_t value;
    mp_limb_t limb;
};

/* The significand must fit the precision. A NaN loses its sign and its payload. */
static inline mpfr_ptr real_set(struct real *real, struct number x, mpfr_prec_t precision) {
    const int length = bits_length(x.significand);
    const int kind = x.kind == NUMBER_NAN        ? MPFR_NAN_KIND
                     : x.kind == NUMBER_INFINITY ? MPFR_INF_KIND
                     : length                    ? MPFR_REGULAR_KIND
                                                 : MPFR_ZERO_KIND;
    real->limb = length ? x.significand << (64 - length) : 0;
    mpfr_custom_init_set(real->value, x.negative ? -kind : kind, x.exponent + length, precision,
                         &real->limb);
    return real->value;
}

static inline struct number real_get(const struct real *real) {
    if (mpfr_nan_p(real->value)) {
        return (struct number){.kind = NUMBER_NAN};
    }
    const bool negative = mpfr_signbit(real->value);
    if (!mpfr_regular_p(real->value)) {
        return (struct number){mpfr_inf_p(real->value) ? NUMBER_INFINITY : NUMBER_ZERO,
                               .negative = negative};
    }
    return (struct number){NUMBER_FINITE, .negative = negative, .significand = real->limb,
                           .exponent = (int)mpfr_get_exp(real->value) - 64};
}

/* A value that was cut to CUT_PRECISION bits, rounded to odd by one more bit. */
static inline struct number real_to_odd(const struct real *cut, bool inexact) {
    struct number x = real_get(cut);
    if (inexact && x.kind == NUMBER_ZERO) {
        x = (struct number){NUMBER_FINITE, x.negative, .significand = UINT64_MAX,
                            .exponent = -REAL_FAR};
    }
    x.significand |= inexact && x.kind == NUMBER_FINITE;
    x.exponent = MAX_OF(MIN_OF(x.exponent, REAL_FAR), -REAL_FAR);
    return x;
}

/* The magnitude of a whole number below 2^64. */
static inline uint64_t real_whole(const struct real *real) {
    const struct number x = real_get(real);
    return x.significand >> -x.exponent;
}

#endif
