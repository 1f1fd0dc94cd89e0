/* The thresholds of a format: the exact values at which a rounded result, or a flag, changes. */
#ifndef SWEEPS_INPUTS_TARGETS_H
#define SWEEPS_INPUTS_TARGETS_H

#include "sweeps/inputs/dice.h"
#include "sweeps/inputs/dyadic.h"

enum {
    TARGETS_FIXED = 17, /* The first of a float's: those of underflow and overflow. */
    TARGETS_FLOAT = 32,
    TARGETS_WHOLE = 52,
    TARGETS_RANDOM = 2, /* The last of either list: any normal result, and any midpoint. */
    TARGETS_RANDOM_SUBNORMAL = 2, /* In a float's list, these come just before those. */
};

/* A range of sizes, each given as dyadic_top gives it. */
struct tops {
    int low;
    int high;
};

struct target {
    struct dyadic value; /* Its significand counts quarters of the result's last place. */
    bool movable;        /* It is random, so any other with the same two last bits will do. */
};

/* The bits in a significand. An integer's sign is not one of them. */
int targets_precision(const struct format *f);

/* The sizes of a float's normal values, or of the integers other than zero. */
struct tops targets_normal_tops(const struct format *f);

/* Threshold k of rounding to a float. Those that could be in any binade are within `tops`. */
struct target targets_float(const struct format *f, size_t k, struct tops tops, struct dice *dice);

/* Threshold k of rounding to a whole number, which takes in the ends of every integer format. */
struct target targets_whole(size_t k, struct tops tops, struct dice *dice);

/* A threshold of the same kind as `target`, within a last place of x. If `f` is NULL, it is one of
 * rounding to a whole number. */
struct dyadic targets_moved(const struct format *f, struct dyadic target, struct dyadic x);

#endif
