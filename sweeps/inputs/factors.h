/* The number theory behind hard cases: significands whose product, quotient, square root or
 * reciprocal is as near to a threshold as it can be. A precision is the bits in a significand. */
#ifndef SWEEPS_INPUTS_FACTORS_H
#define SWEEPS_INPUTS_FACTORS_H

#include "sweeps/inputs/dyadic.h"

/* The multiplicative inverse of an odd number, modulo 2^64. */
uint64_t factors_inverse(uint64_t odd);

/* A square root, modulo 2^63, of a number that is 1 modulo 8. */
uint64_t factors_root(uint64_t square);

/* The significand x of the product x * y that is nearest to a threshold, on the given side. For f32
 * and f64 it comes from a table, so it is the nearest only for powers of two and for the fixed
 * thresholds of targets.c. */
uint64_t factors_nearest(uint64_t threshold, enum side side, int x_precision, int y_precision);

/* Entry k of a list of the significands whose reciprocals are nearest to a midpoint or to a float,
 * from each side. The list repeats after 24. Only f32 and f64 have one; other precisions give 0. */
uint64_t factors_hard_reciprocal(int precision, uint64_t k);

#endif
