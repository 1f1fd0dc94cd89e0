/* Finds the hard cases: filter values that are too near a rounding boundary to be trusted. */
#ifndef ORACLE_FAST_HARD_CASES_H
#define ORACLE_FAST_HARD_CASES_H

#include "oracle/fast/rounder.h"

/* Marks each value whose rounding or class could change under a relative error of `margin`, and
 * each that is 0 or Inf. Returns whether it marked any. */
bool hard_cases_mark(const struct rounder *r, double margin, const double *values, size_t n,
                     uint8_t *hard_cases);

/* The fewest values that hard_cases_settle_run may be given. */
enum { HARD_CASES_RUN = 256 };

/* Settles a run of consecutive inputs that has hard cases at both ends, from the x and the exact
 * value at each end. smooth_is_monotone must hold for it. If both ends lie on one side of the same
 * boundary, or of boundaries that are x or x / 2, so does every value. This then moves each value
 * to that side, and returns true. */
bool hard_cases_settle_run(double *values, size_t n, const double x[2], const double ends[2]);

#endif
