/* The random choices for one case. They depend only on a seed, so any thread can make any case. C
 * does not fix the order of calls within an expression, so roll at most once in each. */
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

/* A number of exactly `length` bits, where `length` is from 1 to 63. Half of them are uniform. The
 * others start or end with a run of zeros or ones, so that carries and borrows travel far. */
uint64_t dice_significand(struct dice *dice, int length);

#endif
