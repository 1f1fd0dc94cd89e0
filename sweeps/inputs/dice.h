/* The random choices of one case. They follow from a seed, so any thread can make any case.
 * C leaves open the order of calls within an expression, so roll only once in each. */
#ifndef SWEEPS_INPUTS_DICE_H
#define SWEEPS_INPUTS_DICE_H

#include "base/bits.h"

#include <stdbool.h>

struct dice {
    uint64_t seed;
    uint64_t rolls;
};

uint64_t dice_bits(struct dice *dice);

/* A number from `low` to `high`, both included; or `low`, if that is the greater. */
int dice_between(struct dice *dice, int low, int high);

bool dice_one_in(struct dice *dice, int n);

/* As dice_between, but each end comes up one time in four. */
int dice_favouring_ends(struct dice *dice, int low, int high);

/* A number of exactly `length` bits, from 1 to 63. Half are random, and the others end in a run of
 * zeros or of ones, or start with one, so that carries and borrows travel far. */
uint64_t dice_significand(struct dice *dice, int length);

#endif
