/* The boundary inputs of an operation with one operand. They are each result and each midpoint,
 * plus and minus every single lower bit; the same around the start of each binade of the source;
 * and a seeded sample. Those are thinned if there are too many. The rest are never thinned: the
 * edges of the source format and of the range, and the cases of crossings.h and thresholds.h. */
#ifndef SWEEPS_INPUTS_BOUNDARIES_H
#define SWEEPS_INPUTS_BOUNDARIES_H

#include "sweeps/inputs/domain.h"

uint64_t boundaries_count(const struct domain *domain);

void boundaries_fill(const struct domain *domain, struct range range, struct batch *batch);

#endif
