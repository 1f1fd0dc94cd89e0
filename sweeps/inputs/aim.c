#include "sweeps/inputs/aim.h"

uint64_t aim_into_x_range(const struct aim *aim, uint64_t x) {
    const struct x_range *x_range = &aim->domain->x_range;
    const struct format *f = aim->domain->op.source;
    const uint64_t fraction = bits_mask(f->mantissa) << f->pad;
    const uint64_t folded = x_range_fold(x_range, f, x);
    const uint64_t rescaled = (folded & ~fraction) | (x & fraction);
    return x_range_holds(x_range, rescaled) ? rescaled : folded;
}

struct dyadic aim_sticky(struct aim *aim) {
    const int precision = targets_precision(aim->domain->op.result);
    const bool negative = aim->target.negative != (aim->side == SIDE_BELOW);
    const int length = dice_favouring_ends(&aim->dice, 1, precision);
    const uint64_t significand = dice_significand(&aim->dice, length);
    const int distance = dice_between(&aim->dice, 0, 3 * precision + 8);
    return dyadic_with_top(negative, significand, aim->target.exponent + 1 - distance);
}

uint64_t aim_addend(struct aim *aim, struct dyadic partial) {
    const struct format *f = aim->domain->op.result;
    const struct dyadic rest = dyadic_subtract(aim->target, partial);
    if (rest.significand == 0 && aim->side == SIDE_ON) {
        return format_join(f, dice_one_in(&aim->dice, 2), 0);
    }
    if (rest.significand == 0) {
        const struct dyadic sticky = aim_sticky(aim);
        const uint64_t magnitude = (dyadic_truncate(f, sticky) & ~format_sign(f)) >> f->pad;
        return format_join(f, sticky.negative, aim_is_strict(aim) ? 1 : MAX_OF(magnitude, 1));
    }
    /* Turns that are not strict miss the target by one bit of the addend, at a random position. */
    const int place = aim_is_strict(aim) ? 0 : dice_between(&aim->dice, -f->mantissa, f->mantissa);
    const bool same_sign = rest.negative == aim->target.negative;
    return dyadic_beside(f, rest, same_sign ? aim->side : -aim->side, bits_one(MAX_OF(place, 0)));
}
