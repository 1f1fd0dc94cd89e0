#include "oracle/direct.h"

#include "oracle/mpfr_number.h"

/* |x| / 2^quantum, rounded to an integer by MPFR. */
static uint64_t round_to_quantum(struct number x, int quantum, enum rounding mode) {
    static int (*const to_integer[ROUND_COUNT])(mpfr_ptr, mpfr_srcptr) = {
        [ROUND_NEAREST_EVEN] = mpfr_roundeven,
        [ROUND_NEAREST_AWAY] = mpfr_round,
        [ROUND_TOWARD_ZERO] = mpfr_trunc,
        [ROUND_UP] = mpfr_ceil,
        [ROUND_DOWN] = mpfr_floor,
        [ROUND_ODD] = mpfr_trunc,
    };
    struct real scaled;
    x.exponent -= quantum;
    real_set(&scaled, x, 64);
    const bool inexact = to_integer[mode](scaled.value, scaled.value) != 0;
    return real_whole(&scaled) | (mode == ROUND_ODD && inexact);
}

/* A NaN that no operand supplied has no sign or payload to keep. */
static struct want new_nan(const struct format *f, const struct contract *c) {
    return (struct want){format_nan(f, (struct number){.kind = NUMBER_NAN}),
                         c->nan == NAN_ANY ? WANT_NAN : WANT_QUIET_NAN};
}

static struct want passed_nan(const struct format *f, const struct contract *c, struct number x) {
    if (c->nan == NAN_PATTERN) {
        return (struct want){c->nan_bits, WANT_BITS};
    }
    if (!format_has_nan(f) || c->nan == NAN_OPEN) {
        return (struct want){0, WANT_OPEN};
    }
    return c->nan == NAN_PAYLOAD ? (struct want){format_nan(f, x), WANT_BITS} : new_nan(f, c);
}

/* The result for an infinity, or for a finite value that rounds past the largest float. */
static struct want overflowed(const struct format *f, const struct contract *c, struct number x) {
    const bool finite = x.kind == NUMBER_FINITE;
    const bool inward = c->round == ROUND_TOWARD_ZERO || c->round == ROUND_ODD ||
                        c->round == (x.negative ? ROUND_UP : ROUND_DOWN);
    if (f->family == FAMILY_FINITE || c->overflow == OVERFLOW_SATURATE ||
        (finite && (inward || c->overflow == OVERFLOW_SATURATE_FINITE))) {
        return (struct want){format_join(f, x.negative, format_largest(f)), WANT_BITS};
    }
    if (f->family == FAMILY_IEEE) {
        return (struct want){format_join(f, x.negative, format_largest(f) + 1), WANT_BITS};
    }
    return new_nan(f, c);
}

struct want direct_round(const struct format *f, const struct contract *c, struct number x) {
    const struct want zero = {format_join(f, x.negative, 0), WANT_BITS};
    if (x.kind != NUMBER_FINITE) {
        return x.kind == NUMBER_ZERO  ? zero
               : x.kind == NUMBER_NAN ? passed_nan(f, c, x)
                                      : overflowed(f, c, x);
    }
    /* The floats near x are the multiples of 2^quantum, and each binade up adds 2^mantissa to the
     * code. So the code of the result is its binade's offset plus the rounded multiple. */
    const int least = format_least_exponent(f);
    const int unbounded = x.exponent + bits_length(x.significand) - 1 - f->mantissa;
    const int quantum = MAX_OF(unbounded, least);
    if (quantum - least > (int)(format_largest(f) >> f->mantissa)) {
        return overflowed(f, c, x);
    }
    const uint64_t magnitude =
        ((uint64_t)(quantum - least) << f->mantissa) + round_to_quantum(x, quantum, c->round);
    if (magnitude > format_largest(f)) {
        return overflowed(f, c, x);
    }
    const bool flushes = c->flush == FLUSH_RESULTS || c->flush == FLUSH_BOTH;
    if ((flushes && magnitude < bits_one(f->mantissa)) ||
        (c->flush == FLUSH_TINY && unbounded < least)) {
        return zero;
    }
    return (struct want){format_join(f, x.negative, magnitude), WANT_BITS};
}

static struct number operand(const struct format *f, const struct contract *c, uint64_t bits) {
    const struct number x = format_decode(f, bits);
    const bool flushes = c->flush != FLUSH_NONE && c->flush != FLUSH_RESULTS;
    return flushes && x.subnormal ? (struct number){.negative = x.negative} : x;
}

static struct number sum(struct number x, struct number y, enum rounding mode) {
    if (x.kind == NUMBER_NAN || y.kind == NUMBER_NAN) {
        return x.kind == NUMBER_NAN ? x : y;
    }
    struct real a;
    struct real b;
    struct real cut;
    real_set(&a, x, CUT_PRECISION);
    real_set(&b, y, CUT_PRECISION);
    real_set(&cut, (struct number){0}, CUT_PRECISION);
    const bool inexact = mpfr_add(cut.value, a.value, b.value, MPFR_RNDZ) != 0;
    if (mpfr_zero_p(cut.value) && mode == ROUND_DOWN) {
        mpfr_add(cut.value, a.value, b.value, MPFR_RNDD); /* The one mode in which x - x is -0. */
    }
    return real_to_odd(&cut, inexact);
}

struct want direct_want(const struct operation *op, const struct contract *c, struct input input) {
    if (!format_is_float(op->result)) {
        return (struct want){(input.x[0] + input.x[1]) & format_mask(op->result), WANT_BITS};
    }
    struct number x = operand(op->source, c, input.x[0]);
    if (op->kind == OPERATION_ATOMIC_ADD) {
        x = sum(x, operand(op->source, c, input.x[1]), c->round);
    }
    if (c->via && x.kind != NUMBER_NAN) {
        const struct contract first = {.round = c->round};
        x = format_decode(c->via, direct_round(c->via, &first, x).bits);
    }
    return direct_round(op->result, c, x);
}
