/* Where a math function underflows and overflows. It cannot be worked back from its result, so
 * the inputs at which it crosses those thresholds are found by bisection, with MPFR. */
#ifndef SWEEPS_INPUTS_CROSSINGS_H
#define SWEEPS_INPUTS_CROSSINGS_H

#include "oracle/operation/operation.h"

/* It is 0 for all but the math functions that sweeps/inputs/thresholds.h has no cases for. */
uint64_t crossings_count(const struct operation *op);

/* Crossing k of the last operand, with the others as in `input`. The function is on one side of a
 * threshold at this pattern, and on the other at the pattern before it. If it does not cross that
 * threshold, some other pattern is given. */
uint64_t crossings_find(const struct operation *op, struct input input, uint64_t k);

#endif
