/* Finds the values of a filter that lie too near a boundary to be trusted. */
#ifndef ORACLE_DOUBTS_H
#define ORACLE_DOUBTS_H

#include "oracle/rounder.h"

/* Marks the values that could round, or be classed, another way if they were off by `margin` of
 * their size; and those that are 0 or Inf. Returns whether there is any. */
bool doubts_mark(const struct rounder *r, double margin, const double *values, size_t n,
                 uint8_t *doubts);

/* For the values at consecutive inputs, all in doubt. A function keeps so close to boundaries for
 * DOUBTS_RUN inputs only beside 0 or on an asymptote, where one term of its series decides the
 * side. So if the true first and last values are on one side, this moves the rest to it. */
enum { DOUBTS_RUN = 256 };
bool doubts_lean(double *values, size_t n, double first, double last);

#endif
