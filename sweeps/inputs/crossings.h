/* Finds the inputs at which a math function underflows and overflows. The function cannot be
 * inverted exactly, so they are found by bisection, with MPFR. */
#ifndef SWEEPS_INPUTS_CROSSINGS_H
#define SWEEPS_INPUTS_CROSSINGS_H

#include "oracle/operation/operation.h"

/* This is 0 except for filtered math functions, for which thresholds.h has no cases. */
uint64_t crossings_count(const struct operation *op);

/* The last operand at crossing k, with the others as in `input`. The function is on one side of a
 * threshold at this pattern, and on the other side at the pattern before it. If the function does
 * not cross that threshold, the pattern has no special meaning. */
uint64_t crossings_find(const struct operation *op, struct input input, uint64_t k);

#endif
