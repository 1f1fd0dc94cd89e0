/* The random choices of one case. They follow from a seed, so any thread can make any case.
 * C leaves open the order of calls within an expression, so roll only once in each. */
#ifndef SWEEPS_DICE_H
#define SWEEPS_DICE_H

#include "base/bits.h"

#include <stdbool.h>

struct dice {
    uint64_t seed;
    uint64_t rolls;
};

static inline uint64_t dice_bits(struct dice *dice) {
    return bits_random(dice->seed, dice->rolls++);
}

/* A number from `low` to `high`, both included; or `low`, if that is the greater. */
static inline int dice_between(struct dice *dice, int low, int high) {
    if (low >= high) {
        return low;
    }
    return low + (int)((dice_bits(dice) >> 32) * (uint64_t)(high - low + 1) >> 32);
}

static inline bool dice_one_in(struct dice *dice, int n) {
    return dice_between(dice, 1, n) == 1;
}

/* As dice_between, but each end comes up one time in four. */
static inline int dice_favouring_ends(struct dice *dice, int low, int high) {
    if (low < high && dice_one_in(dice, 2)) {
        return dice_one_in(dice, 2) ? low : high;
    }
    return dice_between(dice, low, high);
}

/* A number of exactly `length` bits, from 1 to 63. Half are random, and the others end in a run of
 * zeros or of ones, or start with one, so that carries and borrows travel far. */
static inline uint64_t dice_significand(struct dice *dice, int length) {
    const uint64_t random = dice_bits(dice);
    const uint64_t low = bits_mask(dice_between(dice, 0, length - 1));
    const uint64_t shapes[] = {random & ~low, random | low, random & low, random | ~low};
    const uint64_t shaped = dice_one_in(dice, 2) ? random : shapes[dice_between(dice, 0, 3)];
    const uint64_t fraction = bits_mask(length) >> 1;
    return (fraction + 1) | (shaped & fraction);
}

#endif
