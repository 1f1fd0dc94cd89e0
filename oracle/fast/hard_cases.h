/* Finds the values of a filter that lie too near a boundary to be trusted. */
#ifndef ORACLE_FAST_HARD_CASES_H
#define ORACLE_FAST_HARD_CASES_H

#include "oracle/fast/rounder.h"

/* Marks the values that could round, or be classed, another way if they were off by `margin` of
 * their size; and those that are 0 or Inf. Returns whether there is any. */
bool hard_cases_mark(const struct rounder *r, double margin, const double *values, size_t n,
                     uint8_t *hard_cases);

/* For the values at consecutive inputs, all in doubt. A function keeps so close to boundaries for
 * DOUBTS_RUN inputs only beside 0 or on an asymptote, where one term of its series decides the
 * side. So if the true first and last values are on one side, this moves the rest to it. */
enum { HARD_CASES_RUN = 256 };
bool hard_cases_lean(double *values, size_t n, double first, double last);

#endif
