/* Aims sums and differences. */
#include "sweeps/inputs/aim.h"

/* The first term of the sum. The nearer it is to the target, the smaller the second term is, and so
 * the closer the sum can come to the target. */
static uint64_t first_term(struct aim *aim) {
    const struct format *f = aim->domain->op.source;
    const int precision = targets_precision(f);
    const int top = dyadic_top(aim->target);
    if (aim_is_strict(aim) || dice_one_in(&aim->dice, 4)) {
        return dyadic_beside(f, aim->target, aim->turn % 2 ? SIDE_ABOVE : SIDE_ON, 1);
    }
    const uint64_t significand = dice_significand(&aim->dice, precision);
    if (dice_one_in(&aim->dice, 3)) {
        const int cancelled = dice_between(&aim->dice, 0, precision);
        return dyadic_truncate(f,
                               dyadic_with_top(aim->target.negative, significand, top + cancelled));
    }
    const bool negative = dice_one_in(&aim->dice, 2);
    const int shift = dice_favouring_ends(&aim->dice, 0, precision);
    const struct dyadic second = dyadic_with_top(negative, significand, top - shift);
    return dyadic_truncate(f, dyadic_subtract(aim->target, second));
}

static uint64_t negated(const struct format *f, uint64_t bits) {
    return format_join(f, !(bits & format_sign(f)), (bits & ~format_sign(f)) >> f->pad);
}

struct input aim_add(struct aim *aim) {
    const struct format *f = aim->domain->op.source;
    const uint64_t chosen = first_term(aim);
    const uint64_t x = aim_into_x_range(aim, chosen);
    if (x != chosen) { /* The target follows x to its new binade. */
        const struct dyadic from = dyadic_of(f, chosen);
        const struct dyadic to = dyadic_of(f, x);
        aim->target.exponent += dyadic_top(to) - dyadic_top(from);
        aim->target.negative ^= to.negative != from.negative;
    }
    const uint64_t y = aim_addend(aim, dyadic_of(f, x));
    const bool swapped = dice_one_in(&aim->dice, 2) && x_range_holds(&aim->domain->x_range, y);
    return swapped ? (struct input){.x = {y, x}} : (struct input){.x = {x, y}};
}

struct input aim_sub(struct aim *aim) {
    const struct input sum = aim_add(aim);
    return (struct input){.x = {sum.x[0], negated(aim->domain->op.source, sum.x[1])}};
}

struct input aim_inc(struct aim *aim) {
    const struct dyadic one = {false, 1, 0};
    return (struct input){.x = {aim_into_x_range(aim, aim_addend(aim, one))}};
}

struct input aim_dec(struct aim *aim) {
    const struct dyadic minus_one = {true, 1, 0};
    return (struct input){.x = {aim_into_x_range(aim, aim_addend(aim, minus_one))}};
}
