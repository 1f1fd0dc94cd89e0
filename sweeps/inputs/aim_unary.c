/* Aims conversions, roundings to a whole number, square roots and reciprocals. */
#include "sweeps/inputs/aim.h"
#include "sweeps/inputs/factors.h"

/* After this many, the few hard reciprocals have been tried at enough exponents. */
enum { TABLED_TURNS = 64 };

/* Each turn misses the threshold by a different single bit of the operand. */
struct input aim_round(struct aim *aim) {
    const struct operation *op = &aim->domain->op;
    const struct x_range *x_range = &aim->domain->x_range;
    const struct format *f = op->source;
    const uint64_t steps = bits_one((int)(aim->turn % (uint64_t)targets_precision(f)));
    uint64_t x = dyadic_beside(f, aim->target, aim->side, steps);
    if (!x_range_holds(x_range, x)) {
        const bool to_float = op->kind == OPERATION_CONVERT && format_is_float(op->result);
        const struct dyadic within =
            dyadic_of(f, x_range_scatter(x_range, f, dice_bits(&aim->dice)));
        const struct dyadic moved =
            targets_moved(to_float ? op->result : NULL, aim->target, within);
        x = dyadic_beside(f, moved, aim->side, steps);
    }
    return (struct input){.x = {x_range_fold(x_range, f, x)}};
}

/* An odd root of this length whose square differs from a float by a small remainder. That float's
 * square root is then just to the wanted side of the root. An odd square is 1 modulo 8, so only
 * such remainders can occur. */
static uint64_t hard_root(const struct aim *aim, int length) {
    const uint64_t k = aim->turn / 2;
    const uint64_t remainder = aim->side == SIDE_BELOW ? 1 + 8 * k : 1 - 8 * (k + 1);
    const uint64_t root = factors_root(remainder);
    return bits_one(length - 1) | ((aim->turn % 2 ? root : 0 - root) & bits_mask(length - 1));
}

struct input aim_sqrt(struct aim *aim) {
    const struct format *f = aim->domain->op.source;
    const int precision = targets_precision(f);
    uint64_t root = (uint64_t)aim->target.significand;
    if (aim->movable) {
        const bool midpoint = root % 4 != 0;
        /* A square root is never negative, so turns with a negative target test the neighbours of
         * exact squares. */
        if (aim->side == SIDE_ON || aim->target.negative) {
            root = dice_significand(&aim->dice, dice_between(&aim->dice, 1, (precision + 1) / 2));
        } else {
            root = hard_root(aim, midpoint ? precision + 1 : precision);
        }
    }
    /* Halving the exponent maps the format's range onto the range of its square roots. */
    const struct dyadic target = dyadic_with_top(false, root, dyadic_top(aim->target) / 2);
    const uint64_t x = dyadic_beside(f, dyadic_multiply(target, target), aim->side, 1);
    return (struct input){.x = {aim_into_x_range(aim, x)}};
}

struct input aim_recip(struct aim *aim) {
    const struct format *f = aim->domain->op.source;
    const struct dyadic x = dyadic_divide((struct dyadic){false, 1, 0}, aim->target);
    const uint64_t k = 3 * aim->turn + (uint64_t)(aim->side - SIDE_BELOW);
    const uint64_t hard = factors_hard_reciprocal(targets_precision(f), k);
    if (!aim->movable || !hard || aim->turn >= TABLED_TURNS) {
        return (struct input){.x = {aim_into_x_range(aim, dyadic_beside(f, x, -aim->side, 1))}};
    }
    /* Only the top two binades have subnormal reciprocals. */
    const int highest = targets_normal_tops(f).high - dice_between(&aim->dice, 0, 1);
    const struct dyadic placed = dyadic_with_top(x.negative, hard, MIN_OF(dyadic_top(x), highest));
    return (struct input){.x = {aim_into_x_range(aim, dyadic_truncate(f, placed))}};
}
