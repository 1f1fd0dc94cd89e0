#include "sweeps/inputs/dyadic.h"

/* The length of the operands of a subtraction, which leaves room for a carry. */
enum { WORKING_LENGTH = 126 };

/* The significand of x in units of 2^exponent. If any bit is lost, the last one is set. */
static uint128 in_units(struct dyadic x, int exponent) {
    const int dropped = exponent - x.exponent;
    if (x.significand == 0 || dropped >= 128) {
        return x.significand != 0;
    }
    if (dropped <= 0) {
        return x.significand << -dropped;
    }
    const uint128 kept = x.significand >> dropped;
    return kept | (kept << dropped != x.significand);
}

struct dyadic dyadic_of(const struct format *f, uint64_t bits) {
    const struct number x = format_decode(f, bits);
    return (struct dyadic){x.negative, x.kind == NUMBER_FINITE ? x.significand : 0, x.exponent};
}

struct dyadic dyadic_reduced(struct dyadic x) {
    const uint128 lowest_bit = x.significand & (0 - x.significand);
    const int zeros = MAX_OF(wide_length(lowest_bit) - 1, 0);
    return (struct dyadic){x.negative, x.significand >> zeros, x.exponent + zeros};
}

struct dyadic dyadic_multiply(struct dyadic x, struct dyadic y) {
    return (struct dyadic){x.negative != y.negative, x.significand * y.significand,
                           x.exponent + y.exponent};
}

struct dyadic dyadic_subtract(struct dyadic x, struct dyadic y) {
    if (y.significand == 0) {
        return x;
    }
    const int top = x.significand ? MAX_OF(dyadic_top(x), dyadic_top(y)) : dyadic_top(y);
    const int exponent = top - WORKING_LENGTH;
    const uint128 a = in_units(x, exponent);
    const uint128 b = in_units(y, exponent);
    if (x.negative != y.negative) {
        return (struct dyadic){x.negative, a + b, exponent};
    }
    if (a >= b) {
        return (struct dyadic){x.negative, a - b, exponent};
    }
    return (struct dyadic){!x.negative, b - a, exponent};
}

struct dyadic dyadic_divide(struct dyadic x, struct dyadic y) {
    if (y.significand == 0) {
        return x;
    }
    const int exponent = dyadic_top(x) - WORKING_LENGTH;
    const uint128 dividend = in_units(x, exponent);
    const uint128 quotient = dividend / y.significand;
    const bool inexact = quotient * y.significand != dividend;
    return (struct dyadic){x.negative != y.negative, quotient | inexact, exponent - y.exponent};
}

uint64_t dyadic_truncate(const struct format *f, struct dyadic x) {
    const int dropped = MAX_OF(wide_length(x.significand) - 64, 0);
    return format_truncate(f, (struct number){NUMBER_FINITE, x.negative,
                                              .significand = (uint64_t)(x.significand >> dropped),
                                              .exponent = x.exponent + dropped});
}

uint64_t dyadic_beside(const struct format *f, struct dyadic x, enum side side, uint64_t steps) {
    const uint64_t cut = dyadic_truncate(f, x);
    if (side == SIDE_ON) {
        return cut;
    }
    const bool exact = dyadic_subtract(x, dyadic_of(f, cut)).significand == 0;
    if (side == SIDE_BELOW && !exact) {
        steps--; /* Rounding toward zero was the first step. */
    }
    if (!format_is_float(f)) {
        const bool rises = (side == SIDE_ABOVE) != x.negative;
        return (rises ? cut + steps : cut - steps) & format_mask(f);
    }
    const uint64_t magnitude = (cut & ~format_sign(f)) >> f->pad;
    if (side == SIDE_ABOVE) {
        return format_join(f, x.negative, MIN_OF(magnitude + steps, format_largest(f)));
    }
    return format_join(f, x.negative, magnitude - MIN_OF(steps, magnitude));
}
