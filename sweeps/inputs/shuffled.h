/* Inputs in an order that exposes a subject which caches its last result. A random input alternates
 * with each input that differs from it in one bit. A cache that ignores any bit, such as a zero's
 * sign, then returns the result for the wrong input. */
#ifndef SWEEPS_INPUTS_SHUFFLED_H
#define SWEEPS_INPUTS_SHUFFLED_H

#include "sweeps/inputs/domain.h"

void shuffled_fill(const struct domain *domain, struct range range, struct batch *batch);

#endif
