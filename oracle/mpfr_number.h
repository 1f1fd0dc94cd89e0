/* Moves numbers into and out of MPFR, exactly. */
#ifndef ORACLE_MPFR_NUMBER_H
#define ORACLE_MPFR_NUMBER_H

#include "oracle/format.h"

#include <mpfr.h>

_Static_assert(sizeof(unsigned long) == 8, "MPFR's unsigned long must hold a significand");

/* The precision for a value that is cut toward zero and then given to number_get. */
enum { CUT_PRECISION = 63 };

/* `to` must have room for the significand. NaNs stay outside MPFR, which has no payloads. */
static inline void number_set(mpfr_ptr to, struct number x) {
    if (x.kind == NUMBER_INFINITY) {
        mpfr_set_inf(to, 1);
    } else {
        mpfr_set_ui_2exp(to, x.significand, x.exponent, MPFR_RNDZ);
    }
    mpfr_setsign(to, to, x.negative, MPFR_RNDZ);
}

/* A value cut to CUT_PRECISION bits, rounded to odd by one more bit. It overwrites `cut`. */
static inline struct number number_get(mpfr_ptr cut, bool inexact) {
    if (mpfr_nan_p(cut)) {
        return (struct number){.kind = NUMBER_NAN};
    }
    struct number x = {.negative = mpfr_signbit(cut)};
    if (!mpfr_regular_p(cut)) {
        x.kind = mpfr_inf_p(cut) ? NUMBER_INFINITY : NUMBER_ZERO;
        return x;
    }
    x.kind = NUMBER_FINITE;
    x.exponent = (int)mpfr_get_exp(cut) - 64;
    mpfr_abs(cut, cut, MPFR_RNDZ);
    mpfr_set_exp(cut, 64);
    x.significand = mpfr_get_ui(cut, MPFR_RNDZ) | inexact;
    return x;
}

#endif
