#include "sweeps/inputs/targets.h"

enum origin {
    FROM_ZERO,
    FROM_LEAST_NORMAL,
    FROM_LARGEST,
    FROM_NORMAL_POWER, /* Any power of two. */
    FROM_SUBNORMAL_POWER,
    FROM_ANY_NORMAL,
    FROM_ANY_SUBNORMAL,
};

/* A threshold is a number of floats away from an origin, plus a number of quarter ulps. Directed
 * rounding changes at 0 quarters, and rounding to nearest at 2. ci/find_factors repeats the
 * significands of the fixed thresholds. */
static const struct float_row {
    enum origin origin;
    int floats;
    unsigned quarters;
} float_rows[] = {
    {FROM_ZERO, 0, 1},
    {FROM_ZERO, 0, 2}, /* Half the least subnormal. */
    {FROM_ZERO, 1, 0},
    {FROM_ZERO, 1, 2},
    {FROM_ZERO, 2, 2},
    {FROM_LEAST_NORMAL, -2, 2},
    {FROM_LEAST_NORMAL, -1, 0},
    {FROM_LEAST_NORMAL, -1, 1},
    {FROM_LEAST_NORMAL, -1, 2}, /* From here, the nearest float is normal. */
    {FROM_LEAST_NORMAL, -1, 3}, /* And from here, even with an unbounded exponent. */
    {FROM_LEAST_NORMAL, 0, 0},  /* From here, the value is not tiny before rounding. */
    {FROM_LEAST_NORMAL, 0, 2},
    {FROM_LARGEST, -1, 2},
    {FROM_LARGEST, 0, 0}, /* Past here, rounding away from zero overflows. */
    {FROM_LARGEST, 0, 2}, /* From here, rounding to nearest overflows. */
    {FROM_LARGEST, 1, 0}, /* From here, rounding toward zero overflows. */
    {FROM_LARGEST, 2, 0}, /* The next power of two, if the last code is a NaN. */

    {FROM_NORMAL_POWER, -1, 0},
    {FROM_NORMAL_POWER, -1, 2}, /* Rounding carries into the next binade. */
    {FROM_NORMAL_POWER, 0, 0},
    {FROM_NORMAL_POWER, 0, 2},
    {FROM_SUBNORMAL_POWER, -1, 2},
    {FROM_SUBNORMAL_POWER, 0, 0},
    {FROM_SUBNORMAL_POWER, 0, 2},
    /* There are many such thresholds, so each kind has several rows. */
    {FROM_ANY_NORMAL, 0, 0},
    {FROM_ANY_NORMAL, 0, 2},
    {FROM_ANY_NORMAL, 0, 2},
    {FROM_ANY_SUBNORMAL, 0, 2},
    {FROM_ANY_SUBNORMAL, 0, 0},
    {FROM_ANY_SUBNORMAL, 0, 2},
    {FROM_ANY_NORMAL, 0, 0},
    {FROM_ANY_NORMAL, 0, 2},
};

_Static_assert(COUNT_OF(float_rows) == TARGETS_FLOAT, "each threshold has a row");

int targets_precision(const struct format *f) {
    return format_is_float(f) ? f->mantissa + 1 : f->width - f->is_signed;
}

struct exponent_range targets_normal_tops(const struct format *f) {
    if (!format_is_float(f)) {
        return (struct exponent_range){1, targets_precision(f)};
    }
    return (struct exponent_range){2 - f->bias,
                                   (int)(format_largest(f) >> f->mantissa) + 1 - f->bias};
}

/* The magnitude code of the first float in a random binade. */
static uint64_t any_binade(const struct format *f, struct exponent_range tops, struct dice *dice) {
    const struct exponent_range normal = targets_normal_tops(f);
    const int top = dice_favouring_ends(dice, tops.low, tops.high);
    const int field = MIN_OF(MAX_OF(top, normal.low), normal.high) - normal.low + 1;
    return (uint64_t)field << f->mantissa;
}

static uint64_t origin_code(const struct format *f, enum origin origin, struct exponent_range tops,
                            struct dice *dice) {
    switch (origin) {
    case FROM_ZERO:
        return 0;
    case FROM_LEAST_NORMAL:
        return bits_one(f->mantissa);
    case FROM_LARGEST:
        return format_largest(f);
    case FROM_NORMAL_POWER:
        return any_binade(f, tops, dice);
    case FROM_SUBNORMAL_POWER:
        return bits_one(dice_between(dice, 0, f->mantissa - 1));
    case FROM_ANY_NORMAL: {
        const uint64_t fraction = dice_significand(dice, f->mantissa + 1) - bits_one(f->mantissa);
        return any_binade(f, tops, dice) | fraction;
    }
    default:
        return dice_significand(dice, dice_between(dice, 1, f->mantissa));
    }
}

/* The value that is `quarters` quarter ulps above a magnitude code. The exponent has no upper limit
 * here. */
static struct dyadic past_code(const struct format *f, uint64_t code, unsigned quarters) {
    const uint64_t binade = MAX_OF(code >> f->mantissa, 1) - 1;
    const uint64_t significand = code - (binade << f->mantissa);
    return (struct dyadic){false, 4 * significand + quarters,
                           format_least_exponent(f) + (int)binade - 2};
}

struct target targets_float(const struct format *f, size_t k, struct exponent_range tops,
                            struct dice *dice) {
    const struct float_row *row = &float_rows[k];
    const uint64_t code = origin_code(f, row->origin, tops, dice) + (uint64_t)row->floats;
    const bool movable = row->origin == FROM_ANY_NORMAL || row->origin == FROM_ANY_SUBNORMAL;
    return (struct target){past_code(f, code, row->quarters), movable};
}

/* Each power of two p has five thresholds: p - 1, p - 1/2, p, p + 1/2 and p + 1. */
enum { AROUND_POWER = 5 };

/* 2^0 and 2^1 give the thresholds beside zero, and the rest are the ends of the integer formats. */
static const int whole_powers[] = {0, 1, 7, 8, 15, 16, 31, 32, 63, 64};

_Static_assert(COUNT_OF(whole_powers) * AROUND_POWER + TARGETS_RANDOM == TARGETS_WHOLE,
               "a random whole number and a random midpoint come last");

struct target targets_whole(size_t k, struct exponent_range tops, struct dice *dice) {
    if (k < COUNT_OF(whole_powers) * AROUND_POWER) {
        const uint128 one_below = ((uint128)1 << whole_powers[k / AROUND_POWER]) - 1;
        return (struct target){{false, 4 * one_below + 2 * (k % AROUND_POWER), -2}, false};
    }
    const uint128 whole = dice_significand(dice, dice_between(dice, tops.low, tops.high));
    return (struct target){{false, 4 * whole + 2 * (k % 2), -2}, true};
}

struct dyadic targets_moved(const struct format *f, struct dyadic target, struct dyadic x) {
    const unsigned quarters = (unsigned)(target.significand % 4);
    const bool negative = x.negative;
    x.negative = false;
    struct dyadic moved;
    if (f) {
        moved = past_code(f, dyadic_truncate(f, x) >> f->pad, quarters);
    } else {
        const uint128 whole = dyadic_truncate(format_find("u64"), x);
        moved = (struct dyadic){false, 4 * whole + quarters, -2};
    }
    moved.negative = negative;
    return moved;
}
