/* Aims products, quotients and fused multiply-adds. x has the source's format, and the other
 * operands have the result's. */
#include "sweeps/inputs/aim.h"
#include "sweeps/inputs/factors.h"

enum { TRIES = 16 };

static int x_precision(const struct aim *aim) {
    return targets_precision(aim->domain->op.source);
}

static int y_precision(const struct aim *aim) {
    return targets_precision(aim->domain->op.result);
}

/* The exponents at which a format holds a significand of this length exactly. A short one also fits
 * in a subnormal. */
static struct exponent_range exact_tops(const struct format *f, int length) {
    const int least = format_is_float(f) ? format_least_exponent(f) : 0;
    return (struct exponent_range){least + length, targets_normal_tops(f).high};
}

/* An x with this odd significand, and an exponent in `wanted` if its format allows. */
static uint64_t place_x(struct aim *aim, uint64_t significand, struct exponent_range wanted) {
    const struct format *f = aim->domain->op.source;
    /* Strict turns use a normal x, so that code which flushes subnormal operands is also tested on
     * each threshold. */
    const bool normal = aim_is_strict(aim) && f == aim->domain->op.result;
    const struct exponent_range possible =
        normal ? targets_normal_tops(f) : exact_tops(f, bits_length(significand));
    const int low = MIN_OF(MAX_OF(wanted.low, possible.low), possible.high);
    const int top = dice_favouring_ends(&aim->dice, low, MIN_OF(wanted.high, possible.high));
    const bool negative = dice_one_in(&aim->dice, 2);
    return aim_into_x_range(aim, dyadic_truncate(f, dyadic_with_top(negative, significand, top)));
}

static uint64_t odd_part(uint128 significand) {
    return (uint64_t)dyadic_reduced((struct dyadic){.significand = significand}).significand;
}

/* Factors x and y, where x has this significand and x * y is on the given side of `product`. */
static struct input split(struct aim *aim, struct dyadic product, enum side side,
                          uint64_t significand) {
    const struct operation *op = &aim->domain->op;
    const struct exponent_range y_tops = targets_normal_tops(op->result);
    const int top = dyadic_top(product);
    const struct exponent_range wanted = {top - y_tops.high + 2, top - y_tops.low};
    const uint64_t x = place_x(aim, odd_part(significand), wanted);
    const struct dyadic quotient = dyadic_divide(product, dyadic_of(op->source, x));
    const uint64_t y = dyadic_beside(op->result, quotient, side, 1);
    const bool can_swap = op->source == op->result && x_range_holds(&aim->domain->x_range, y);
    return can_swap && dice_one_in(&aim->dice, 2) ? (struct input){.x = {y, x}}
                                                  : (struct input){.x = {x, y}};
}

static struct dyadic product_of(const struct aim *aim, struct input input) {
    const struct operation *op = &aim->domain->op;
    return dyadic_multiply(dyadic_of(op->source, input.x[0]), dyadic_of(op->result, input.x[1]));
}

/* Factors whose product is on the given side of exactly this value. */
static struct input fixed_product(struct aim *aim, struct dyadic product, enum side side) {
    const uint64_t threshold = odd_part(product.significand);
    /* Only f32 and f64 have tables of factors. A narrow format needs a slow search for the nearest
     * product, so it does that only on strict turns. */
    const bool tabled = x_precision(aim) >= 24;
    if (aim_is_strict(aim) || (tabled && dice_one_in(&aim->dice, 4))) {
        const uint64_t x = factors_nearest(threshold, side, x_precision(aim), y_precision(aim));
        return split(aim, product, side, x);
    }
    if (side != SIDE_ON) {
        const int length = dice_favouring_ends(&aim->dice, 1, x_precision(aim));
        return split(aim, product, side, dice_significand(&aim->dice, length));
    }
    const int most = (1 << MIN_OF(x_precision(aim), 7)) - 1;
    uint64_t divisor = (uint64_t)dice_between(&aim->dice, 1, most) | 1;
    while (threshold % divisor) {
        divisor -= 2;
    }
    return split(aim, product, side, divisor);
}

/* The target, extended by `extra` low bits, and moved to the wanted side by one of those bits. */
static struct dyadic missed_by_a_bit(struct aim *aim, int extra) {
    const int place = aim_is_strict(aim) ? 0 : dice_between(&aim->dice, -extra, extra);
    const uint64_t miss = aim->side == SIDE_ON ? 0 : bits_one(MAX_OF(place, 0));
    const uint128 on = aim->target.significand << extra;
    return (struct dyadic){aim->target.negative, aim->side == SIDE_BELOW ? on - miss : on + miss,
                           aim->target.exponent - extra};
}

/* A y of about this length, such that x * y has the same last `known` bits as `ending`. */
static uint64_t cofactor(struct aim *aim, uint64_t odd_x, uint64_t ending, int known, int length) {
    const uint64_t low = bits_one(known) - 1;
    return (dice_significand(&aim->dice, length) & ~low) | (ending * factors_inverse(odd_x) & low);
}

/* Factors whose product is at any threshold with the target's kind and binade. The bits that
 * rounding drops are chosen, and those that it keeps are left to chance. */
static struct input movable_product(struct aim *aim) {
    const int target_length = wide_length(aim->target.significand);
    const int most =
        MIN_OF(y_precision(aim) - 2, x_precision(aim) + y_precision(aim) - target_length);
    const bool nearest = aim_is_strict(aim) && aim->side != SIDE_ON;
    const int extra = nearest ? MAX_OF(most, 0) : dice_favouring_ends(&aim->dice, 0, most);
    struct dyadic product = missed_by_a_bit(aim, extra);
    const int length = wide_length(product.significand);
    const int longest = MIN_OF(x_precision(aim), target_length - 1);
    const int shortest = MIN_OF(MAX_OF(length - y_precision(aim), 1), longest);
    for (int i = 0; i < TRIES; i++) {
        const int x_length = dice_between(&aim->dice, shortest, longest);
        const uint64_t x = dice_significand(&aim->dice, x_length) | 1;
        const int y_length = MAX_OF(MIN_OF(length - x_length + i % 2, y_precision(aim)), 1);
        const uint64_t y = cofactor(aim, x, (uint64_t)product.significand, extra + 2, y_length);
        if (wide_length((uint128)x * y) == length) {
            product.significand = (uint128)x * y;
            return split(aim, product, SIDE_ON, x);
        }
    }
    return split(aim, aim->target, aim->side, dice_significand(&aim->dice, x_precision(aim)));
}

struct input aim_mul(struct aim *aim) {
    return aim->movable ? movable_product(aim) : fixed_product(aim, aim->target, aim->side);
}

/* The significand of an x for which some x / y is on the wanted side of the odd threshold t. It
 * solves x * 2^shift = y * t + remainder, with a small remainder whose sign gives the side. */
static uint64_t dividend(struct aim *aim, uint64_t t) {
    const int precision = x_precision(aim);
    if (aim->side == SIDE_ON) {
        const int length = dice_between(&aim->dice, 1, precision - bits_length(t));
        return odd_part((uint128)t * dice_significand(&aim->dice, length));
    }
    const int shift = MIN_OF(bits_length(t), precision);
    const int place = aim_is_strict(aim) ? 0 : dice_between(&aim->dice, -shift, shift - 1);
    for (uint64_t i = 0; i < TRIES; i++) {
        const uint64_t miss = bits_one(MAX_OF(place, 0)) + i;
        const uint64_t y =
            cofactor(aim, t, aim->side == SIDE_ABOVE ? 0 - miss : miss, shift, precision);
        const uint64_t x = odd_part(((uint128)y * t >> shift) + (aim->side == SIDE_ABOVE));
        if (x && bits_length(x) <= precision) {
            return x;
        }
    }
    /* The quotient nearest below a power of two is all ones divided by a power of two. */
    return bits_mask(precision);
}

struct input aim_div(struct aim *aim) {
    const struct format *f = aim->domain->op.source;
    const uint64_t significand = dividend(aim, odd_part(aim->target.significand));
    const int top = dyadic_top(aim->target);
    struct exponent_range y_tops = targets_normal_tops(f);
    if (!aim_is_strict(aim)) {
        y_tops = exact_tops(f, dice_favouring_ends(&aim->dice, 1, x_precision(aim)));
    }
    const struct exponent_range wanted = {top + y_tops.low, top + y_tops.high - 2};
    const uint64_t x = place_x(aim, significand, wanted);
    const struct dyadic y = dyadic_divide(dyadic_of(f, x), aim->target);
    return (struct input){.x = {x, dyadic_beside(f, y, -aim->side, 1)}};
}

static struct input with_addend(struct input factors, uint64_t z) {
    return (struct input){.x = {factors.x[0], factors.x[1], z}};
}

/* The product is the whole of the result, and the addend is zero. */
static struct input product_alone(struct aim *aim) {
    const bool negative = dice_one_in(&aim->dice, 2);
    return with_addend(aim_mul(aim), format_join(aim->domain->op.result, negative, 0));
}

/* The addend is a float at or next to the target, and the product is the small remainder. */
static struct input addend_first(struct aim *aim) {
    const struct format *f = aim->domain->op.result;
    const enum side side = (enum side)dice_between(&aim->dice, SIDE_BELOW, SIDE_ABOVE);
    const uint64_t z = dyadic_beside(f, aim->target, aim_is_strict(aim) ? SIDE_ON : side, 1);
    const struct dyadic rest = dyadic_subtract(aim->target, dyadic_of(f, z));
    if (rest.significand) {
        const bool same_sign = rest.negative == aim->target.negative;
        return with_addend(fixed_product(aim, rest, same_sign ? aim->side : -aim->side), z);
    }
    const struct dyadic sticky = aim->side == SIDE_ON ? rest : aim_sticky(aim);
    return with_addend(split(aim, sticky, SIDE_ON, dice_significand(&aim->dice, x_precision(aim))),
                       z);
}

/* The product supplies the bits that rounding drops, and the addend supplies those that it keeps.
 * The product may be far smaller than the result, or far larger and mostly cancelled by the
 * addend. */
static struct input product_last_bits(struct aim *aim) {
    const int extra = dice_between(&aim->dice, 0, y_precision(aim) - 2);
    const struct dyadic sum = missed_by_a_bit(aim, extra);
    const bool opposed = dice_one_in(&aim->dice, 2);
    const uint64_t ending = (uint64_t)(opposed ? 0 - sum.significand : sum.significand);
    const int x_length = dice_favouring_ends(&aim->dice, 1, x_precision(aim));
    const int y_length = dice_favouring_ends(&aim->dice, 1, y_precision(aim));
    const uint64_t x = dice_significand(&aim->dice, x_length) | 1;
    const uint64_t y = cofactor(aim, x, ending, extra + 2, y_length);
    const struct dyadic product = {sum.negative != opposed, (uint128)x * y, sum.exponent};
    const struct input factors = split(aim, product, SIDE_ON, x);
    const struct dyadic z = dyadic_subtract(sum, product_of(aim, factors));
    return with_addend(factors, dyadic_truncate(aim->domain->op.result, z));
}

/* The product is on or near the target, and the addend is the small remainder. */
static struct input product_first(struct aim *aim) {
    const enum side side = (enum side)dice_between(&aim->dice, SIDE_BELOW, SIDE_ABOVE);
    const struct input factors = fixed_product(aim, aim->target, side);
    return with_addend(factors, aim_addend(aim, product_of(aim, factors)));
}

struct input aim_fma(struct aim *aim) {
    static struct input (*const ways[])(struct aim *) = {product_alone, addend_first,
                                                         product_last_bits, product_first};
    return ways[aim->turn % COUNT_OF(ways)](aim);
}
