/* The thresholds of a format: the exact values at which a rounded result, or a flag, changes. */
#ifndef SWEEPS_INPUTS_TARGETS_H
#define SWEEPS_INPUTS_TARGETS_H

#include "sweeps/inputs/dice.h"
#include "sweeps/inputs/dyadic.h"

enum {
    TARGETS_FIXED = 17, /* The first in a float's list, for underflow and overflow. */
    TARGETS_FLOAT = 32,
    TARGETS_WHOLE = 52,
    TARGETS_RANDOM = 2, /* The last in either list: a random result and a random midpoint. */
    TARGETS_RANDOM_SUBNORMAL = 2, /* Just before those, in a float's list. */
};

/* A range of exponents, each as dyadic_top gives it. */
struct exponent_range {
    int low;
    int high;
};

struct target {
    struct dyadic value; /* Its significand is in quarters of the result's ulp. */
    bool movable;        /* It is random, so any with the same last two bits will do. */
};

/* The bits in a significand. An integer's sign is not one of them. */
int targets_precision(const struct format *f);

/* The exponents of a float's normal values, or of the nonzero integers. */
struct exponent_range targets_normal_tops(const struct format *f);

/* Threshold k of rounding to a float. Those that could be in any binade are within `tops`. */
struct target targets_float(const struct format *f, size_t k, struct exponent_range tops,
                            struct dice *dice);

/* Threshold k of rounding to a whole number. The list includes every integer format's limits. */
struct target targets_whole(size_t k, struct exponent_range tops, struct dice *dice);

/* A threshold of the same kind as `target`, within an ulp of x. It is for rounding to `f`, or to a
 * whole number if `f` is NULL. */
struct dyadic targets_moved(const struct format *f, struct dyadic target, struct dyadic x);

#endif
