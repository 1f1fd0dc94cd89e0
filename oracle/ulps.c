#include "oracle/ulps.h"

#include "oracle/mpfr_number.h"

bool ulps_special(const struct format *f, struct want want, uint64_t got) {
    const struct number x = format_decode(f, got);
    const struct number right = format_decode(f, want.bits);
    return (got & ~format_mask(f)) || x.kind > NUMBER_FINITE || right.kind > NUMBER_FINITE ||
           (x.kind == NUMBER_ZERO && x.negative != right.negative && f->family != FAMILY_FNUZ);
}

double ulps_of(const struct operation *op, const struct contract *c, struct input input,
               uint64_t got) {
    const struct format *f = op->result;
    const struct number exact = direct_value(op, c, input);
    if (exact.kind > NUMBER_FINITE) { /* The contract gives a number in its place. */
        return ULPS_MOST;
    }
    const int least = format_least_exponent(f);
    const int top = exact.exponent + bits_length(exact.significand) - 1 - f->mantissa;
    struct real real;
    MPFR_DECL_INIT(error, 128);
    /* 64 bits are only 11 more than an f64 has. */
    if (f->width < 64 || !direct_precisely(op, c, input, error)) {
        mpfr_set(error, real_set(&real, exact, 64), MPFR_RNDN);
    }
    mpfr_sub(error, error, real_set(&real, format_decode(f, got), 64), MPFR_RNDA);
    mpfr_abs(error, error, MPFR_RNDA);
    mpfr_div_2si(error, error, exact.significand ? MAX_OF(top, least) : least, MPFR_RNDA);
    const double ulps = mpfr_get_d(error, MPFR_RNDA);
    return MIN_OF(ulps, ULPS_MOST);
}

bool ulps_passes(const struct operation *op, const struct contract *c, struct input input,
                 struct want want, uint64_t got) {
    return want_accepts(op->result, want, got) ||
           (c->bounded && !ulps_special(op->result, want, got) &&
            ulps_of(op, c, input, got) <= c->bound);
}

struct word ulps_bound(double error) {
    struct word word;
    MPFR_DECL_INIT(x, 53);
    mpfr_set_d(x, error, MPFR_RNDN);
    mpfr_snprintf(word.text, sizeof word.text, "%.*RUg", error < 1 ? 4 : 5, x);
    return word;
}
