/* Converts numbers to and from MPFR, exactly. MPFR's custom interface keeps the significand in one
 * limb that we can read directly. mpfr_get_ui allocates, and would cost more than the rounding. */
#ifndef ORACLE_REFERENCE_MPFR_NUMBER_H
#define ORACLE_REFERENCE_MPFR_NUMBER_H

#include "oracle/format/format.h"

#include <mpfr.h>

_Static_assert(GMP_NUMB_BITS == 64, "one limb must hold a significand");

/* The precision for a value that is rounded toward zero and then given to real_to_odd. */
enum { CUT_PRECISION = 63 };

/* An exponent outside every format's range. real_to_odd clamps exponents to plus or minus this. */
enum { REAL_FAR = 9999 };

/* `value` points to `limb`, so a real must not be copied. */
struct real {
    mpfr_t value;
    mp_limb_t limb;
};

static inline int real_kind(struct number x) {
    if (x.kind == NUMBER_NAN) {
        return MPFR_NAN_KIND;
    }
    if (x.kind == NUMBER_INFINITY) {
        return MPFR_INF_KIND;
    }
    return x.significand ? MPFR_REGULAR_KIND : MPFR_ZERO_KIND;
}

/* The significand must fit the precision. A NaN loses its sign and its payload. */
static inline mpfr_ptr real_set(struct real *real, struct number x, mpfr_prec_t precision) {
    const int length = bits_length(x.significand);
    const int kind = real_kind(x);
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

/* Takes a value that was rounded toward zero to CUT_PRECISION bits, and appends a sticky bit. The
 * result is the exact value rounded to odd. */
static inline struct number real_to_odd(const struct real *cut, bool inexact) {
    struct number x = real_get(cut);
    if (inexact && x.kind == NUMBER_ZERO) { /* It underflowed in MPFR. */
        x = (struct number){NUMBER_FINITE, x.negative, .significand = UINT64_MAX,
                            .exponent = -REAL_FAR};
    }
    if (inexact && x.kind == NUMBER_FINITE) {
        x.significand |= 1;
    }
    x.exponent = MAX_OF(MIN_OF(x.exponent, REAL_FAR), -REAL_FAR);
    return x;
}

/* The magnitude of a whole number below 2^64. */
static inline uint64_t real_whole(const struct real *real) {
    const struct number x = real_get(real);
    return x.significand >> -x.exponent;
}

#endif
