/* The boundaries of one operand: each result and midpoint, plus and minus every single lower bit;
 * the same around the start of each binade of the source; and a seeded sample. Then come some that
 * are never thinned: the edges of the source and the range, and the cases of
 * sweeps/inputs/crossings.h and sweeps/thresholds.h. */
#ifndef SWEEPS_INPUTS_BOUNDARIES_H
#define SWEEPS_INPUTS_BOUNDARIES_H

#include "sweeps/inputs/domain.h"

uint64_t boundaries_count(const struct domain *domain);

void boundaries_fill(const struct domain *domain, struct range range, struct batch *batch);

#endif
