/* The boundary inputs of an operation with several operands. Each x is paired with operands that
 * are built to make it hard: products land on midpoints, and addends are tiny, or cancel the
 * product, or are so large that the product only decides the rounding. Then come the special values
 * in every combination, the ends of the range, and the cases of crossings.h and thresholds.h. */
#ifndef SWEEPS_INPUTS_CASES_H
#define SWEEPS_INPUTS_CASES_H

#include "sweeps/inputs/domain.h"

uint64_t cases_count(const struct domain *domain);

void cases_fill(const struct domain *domain, struct range range, struct batch *batch);

/* Case `index`, with this value for each operand that has one value for a call. */
struct input cases_with_constant(const struct domain *domain, struct number constant,
                                 uint64_t index);

#endif
