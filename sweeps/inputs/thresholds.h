/* The threshold cases of an operation: inputs whose exact result is on each threshold of targets.h,
 * and just to each side of it, with each sign. One pass through all of those is a turn. Every
 * density has every threshold; a greater density takes more turns, and starts with the same
 * ones. */
#ifndef SWEEPS_INPUTS_THRESHOLDS_H
#define SWEEPS_INPUTS_THRESHOLDS_H

#include "sweeps/inputs/domain.h"

/* This is 0 for an operation whose operands cannot be computed from a wanted result. */
uint64_t thresholds_count(const struct domain *domain);

/* Fills the batch from `done` to its end, with the cases from number `first` on. */
void thresholds_fill(const struct domain *domain, uint64_t first, struct batch *batch, size_t done);

#endif
