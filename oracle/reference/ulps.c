#include "oracle/reference/ulps.h"

#include "oracle/operation/function.h"
#include "oracle/reference/mpfr_number.h"

#include <float.h>

static bool is_inf_or_nan(struct number x) {
    return x.kind == NUMBER_INFINITY || x.kind == NUMBER_NAN;
}

static bool is_one(const struct format *f, uint64_t bits) {
    return bits == (uint64_t)f->bias << f->mantissa << f->pad;
}

bool ulps_must_be_exact(const struct operation *op, struct input input) {
    if (op->kind != OPERATION_MATH || op->function->activation || op->has_reference) {
        return false;
    }
    bool has_special_operand = false; /* 0, Inf or NaN. */
    for (int i = 0; i < op->operands; i++) {
        has_special_operand |= format_decode(op->source, input.x[i]).kind != NUMBER_FINITE;
    }
    const bool has_many_zeros =
        op->function->exact_zero || op->function->exact_infinity; /* sinpi and lgamma */
    if (!has_special_operand && (has_many_zeros || !is_one(op->source, input.x[0]))) {
        return false;
    }
    const struct number value = direct_value(op, &(struct contract){0}, input);
    if (!has_special_operand) { /* log(1) and acos(1) are 0, and pow(1, y) is 1. */
        return value.kind == NUMBER_ZERO || op->function->binary == mpfr_pow;
    }
    /* An inexact value, such as atan(Inf), has all 64 bits and is rounded to odd. */
    const bool inexact = (value.significand >> 63) && (value.significand & 1);
    return !inexact;
}

bool ulps_special(const struct operation *op, const struct contract *c, struct input input,
                  struct expected expected, uint64_t got) {
    const struct format *f = op->result;
    const struct number x = format_decode(f, got);
    const struct number right = format_decode(f, expected.bits);
    if ((got & ~format_mask(f)) || is_inf_or_nan(x) || is_inf_or_nan(right)) {
        return true;
    }
    const bool may_stand_in =
        c->nan == NAN_PATTERN || (expected.bits & ~format_sign(f)) >> f->pad == format_largest(f);
    if (got != expected.bits && may_stand_in && is_inf_or_nan(direct_value(op, c, input))) {
        return true;
    }
    const bool either_is_zero = x.kind == NUMBER_ZERO || right.kind == NUMBER_ZERO;
    if (either_is_zero && x.negative != right.negative && format_has_minus_zero(f) &&
        !ulps_excuse_sign(c)) {
        return true;
    }
    return got != expected.bits && ulps_must_be_exact(op, input);
}

static double capped(mpfr_srcptr error, double most) {
    return MIN_OF(mpfr_get_d(error, MPFR_RNDA), most);
}

struct error error_of(const struct operation *op, const struct contract *c, struct input input,
                      uint64_t got) {
    const struct format *f = op->result;
    const struct number exact = direct_value(op, c, input);
    if (is_inf_or_nan(exact)) { /* The contract replaces it by a finite result. */
        return (struct error){{ULPS_MOST, DBL_MAX, ULPS_MOST}, false};
    }
    const int least = format_least_exponent(f);
    const struct number result = format_decode(f, got);
    const int length = exact.exponent + bits_length(exact.significand);
    /* The floats just under a power of two are half as far apart as those over it. */
    const bool is_power = __builtin_popcountll(exact.significand) == 1;
    const bool got_under =
        result.kind == NUMBER_ZERO || result.exponent + bits_length(result.significand) < length;
    const int binade = is_power && got_under ? length - 2 : length - 1;
    const int ulp_exponent = exact.significand ? MAX_OF(binade - f->mantissa, least) : least;
    struct real real;
    MPFR_DECL_INIT(value, 128);
    MPFR_DECL_INIT(apart, 128);
    /* `exact` has only 11 bits more than an f64, so an f64 is measured against a longer value. */
    if (f->width < 64 || !direct_precisely(op, c, input, value)) {
        mpfr_set(value, real_set(&real, exact, 64), MPFR_RNDN);
    }
    mpfr_sub(apart, value, real_set(&real, result, 64), MPFR_RNDA);
    mpfr_abs(apart, apart, MPFR_RNDA);
    struct error error = {.of_normal = exact.significand && length > format_normal_exponent(f)};
    if (mpfr_zero_p(apart)) {
        return error;
    }
    error.in[BOUND_ABS] = capped(apart, DBL_MAX);
    mpfr_div(value, apart, value, MPFR_RNDA);
    mpfr_abs(value, value, MPFR_RNDA);
    error.in[BOUND_REL] = capped(value, ULPS_MOST);
    mpfr_div_2si(apart, apart, ulp_exponent, MPFR_RNDA);
    error.in[BOUND_ULP] = capped(apart, ULPS_MOST);
    return error;
}

bool error_is_within(const struct contract *c, struct error error) {
    for (enum bound_kind kind = 0; kind < BOUND_KINDS; kind++) {
        if (contract_has_bound(c, kind) && error.in[kind] <= c->bounds[kind]) {
            return true;
        }
    }
    return false;
}

bool ulps_passes(const struct operation *op, const struct contract *c, struct input input,
                 struct expected expected, uint64_t got) {
    if (expected_accepts(op->result, expected, got)) {
        return true;
    }
    if (!c->bounded || ulps_special(op, c, input, expected, got)) {
        return false;
    }
    return error_is_within(c, error_of(op, c, input, got));
}

static struct word rounded_up(double error, int digits) {
    struct word word;
    MPFR_DECL_INIT(x, 53);
    mpfr_set_d(x, error, MPFR_RNDN);
    mpfr_snprintf(word.text, sizeof word.text, "%.*RUg", digits, x);
    return word;
}

struct word ulps_bound(double error) {
    return rounded_up(error, error < 1 ? 4 : 5);
}

struct word error_text(double error) {
    return rounded_up(error, 3);
}
