/* The threshold cases of an operation: inputs whose exact result is on each threshold of
 * sweeps/inputs/targets.h, and just to each side of it, with each sign. Every density has every
 * threshold. A greater density takes more turns at each, and starts with the same ones. */
#ifndef SWEEPS_INPUTS_THRESHOLDS_H
#define SWEEPS_INPUTS_THRESHOLDS_H

#include "sweeps/inputs/domain.h"

/* It is 0 for an operation that cannot be worked back from its result. */
uint64_t thresholds_count(const struct domain *domain);

/* Fills the batch from `done` to its end, with the cases from number `first` on. */
void thresholds_fill(const struct domain *domain, uint64_t first, struct batch *batch, size_t done);

#endif
