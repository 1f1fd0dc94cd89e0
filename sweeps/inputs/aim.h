/* Builds operands that put an operation's exact result on a rounding threshold, the target, or just
 * to one side of it. One operand is chosen to make that possible, and the last is solved for. */
#ifndef SWEEPS_INPUTS_AIM_H
#define SWEEPS_INPUTS_AIM_H

#include "sweeps/inputs/domain.h"
#include "sweeps/inputs/targets.h"

struct aim {
    const struct domain *domain;
    struct dyadic target; /* As in struct target, with a sign. */
    bool movable;         /* As in struct target. */
    enum side side;       /* Where the result's magnitude should be, relative to the target's. */
    uint64_t turn;        /* How many cases have had this threshold, sign and side before. */
    struct dice dice;
};

/* The first turns are strict: they come as near to the threshold as possible, whatever the seed. */
static inline bool aim_is_strict(const struct aim *aim) {
    return aim->turn < 4;
}

/* x if it is in the domain's range. Otherwise a pattern that is, with x's fraction if possible,
 * since the fraction is what makes a case hard. */
uint64_t aim_into_x_range(const struct aim *aim, uint64_t x);

/* A float in the result's format that, added to `partial`, gives the target or its wanted side. */
uint64_t aim_addend(struct aim *aim, struct dyadic partial);

/* A nonzero amount that moves the target to the wanted side. It is so small that it acts only as a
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
