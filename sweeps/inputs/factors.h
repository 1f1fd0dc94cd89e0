/* The number theory behind hard cases: significands whose product, quotient, square root or
 * reciprocal is as near to a threshold as it can be. A precision is the bits in a significand. */
#ifndef SWEEPS_INPUTS_FACTORS_H
#define SWEEPS_INPUTS_FACTORS_H

#include "sweeps/inputs/dyadic.h"

/* The number that gives 1 when multiplied by an odd one, modulo 2^64. */
uint64_t factors_inverse(uint64_t odd);

/* A square root, modulo 2^63, of a number that is 1 modulo 8. */
uint64_t factors_root(uint64_t square);

/* The x of the product x * y that is nearest to a threshold on one side, or on it. For f32 and
 * f64 it is the nearest only for the fixed thresholds of sweeps/inputs/targets.c, and powers of
 * two. */
uint64_t factors_nearest(uint64_t threshold, enum side side, int x_precision, int y_precision);

/* Significand k of those whose reciprocals are nearest to a midpoint or to a float, from each side.
 * They repeat after 24. Only f32 and f64 have them, and other precisions give 0. */
uint64_t factors_hard_reciprocal(int precision, uint64_t k);

#endif
