#include "oracle/ulps.h"

#include "oracle/mpfr_number.h"

double ulps_between(const struct format *f, struct number exact, uint64_t got) {
    if (exact.kind == NUMBER_INFINITY) { /* The contract saturates. */
        return ULPS_MOST;
    }
    const int least = format_least_exponent(f);
    const int top = exact.exponent + bits_length(exact.significand) - 1 - f->mantissa;
    struct real a;
    struct real b;
    mpfr_ptr error = real_set(&a, exact, 64);
    mpfr_sub(error, error, real_set(&b, format_decode(f, got), 64), MPFR_RNDA);
    mpfr_abs(error, error, MPFR_RNDA);
    mpfr_div_2si(error, error, exact.significand ? MAX_OF(top, least) : least, MPFR_RNDA);
    const double ulps = mpfr_get_d(error, MPFR_RNDA);
    return MIN_OF(ulps, ULPS_MOST);
}

bool ulps_special(const struct format *f, struct want want, uint64_t got) {
    const struct number x = format_decode(f, got);
    const struct number right = format_decode(f, want.bits);
    return (got & ~format_mask(f)) || x.kind > NUMBER_FINITE || right.kind > NUMBER_FINITE ||
           (x.kind == NUMBER_ZERO && x.negative != right.negative && f->family != FAMILY_FNUZ);
}

double ulps_of(const struct operation *op, const struct contract *c, struct input input,
               uint64_t got) {
    const struct number exact = direct_value(op, c, input);
    return exact.kind == NUMBER_NAN ? ULPS_MOST : ulps_between(op->result, exact, got);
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
