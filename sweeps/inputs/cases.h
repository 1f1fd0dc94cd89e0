/* The boundaries of several operands: the special values in every combination, and then each x in
 * turn with operands that are built to make it hard. Products land on midpoints, addends are tiny
 * with either sign, cancel the product, or dwarf it so that the product decides a rounding.
 * Then come the ends of the range, and the cases of sweeps/inputs/crossings.h and
 * sweeps/thresholds.h. */
#ifndef SWEEPS_INPUTS_CASES_H
#define SWEEPS_INPUTS_CASES_H

#include "sweeps/inputs/domain.h"

uint64_t cases_count(const struct domain *domain);

void cases_fill(const struct domain *domain, struct range range, struct batch *batch);

/* Case `index` of axpy, with this `a`. */
struct input cases_axpy(const struct domain *domain, uint64_t a, uint64_t index);

#endif
