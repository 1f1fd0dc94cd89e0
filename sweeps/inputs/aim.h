/* Builds the operands that put an operation's exact result on a threshold, or just beside it.
 * One operand is chosen to make that possible, and the last is solved for. */
#ifndef SWEEPS_INPUTS_AIM_H
#define SWEEPS_INPUTS_AIM_H

#include "sweeps/inputs/domain.h"
#include "sweeps/inputs/targets.h"

struct aim {
    const struct domain *domain;
    struct dyadic target; /* As in struct target, with a sign. */
    bool movable;
    enum side side; /* Of the result's magnitude, beside the target's. */
    uint64_t turn;  /* How many cases have had this threshold, sign and side before. */
    struct dice dice;
};

/* The first turns come as near to the threshold as they can, whatever the seed. */
static inline bool aim_is_strict(const struct aim *aim) {
    return aim->turn < 4;
}

/* x if the domain's range holds it. If not, a pattern that it does hold, with x's fraction if it
 * can, since that is what makes a case hard. */
uint64_t aim_into_x_range(const struct aim *aim, uint64_t x);

/* A float of the result's format that brings `partial` to the target, when it is added. */
uint64_t aim_addend(struct aim *aim, struct dyadic partial);

/* Something nonzero to add to the target, on the aim's side, and too small to be more than a
 * sticky bit. */
struct dyadic aim_sticky(struct aim *aim);

/* In aim_sums.c. */
struct input aim_add(struct aim *aim);
struct input aim_sub(struct aim *aim);
struct input aim_inc(struct aim *aim);
struct input aim_dec(struct aim *aim);

/* In aim_products.c. An axpy's operands come in fma's order: x, a and y. */
struct input aim_mul(struct aim *aim);
struct input aim_div(struct aim *aim);
struct input aim_fma(struct aim *aim);

/* In aim_unary.c. aim_round serves conversions, and the functions that round to a whole number. */
struct input aim_round(struct aim *aim);
struct input aim_sqrt(struct aim *aim);
struct input aim_recip(struct aim *aim);

#endif
