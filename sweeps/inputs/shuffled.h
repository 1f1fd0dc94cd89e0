/* Inputs in an order that no sweep has. Each of a random choice of inputs alternates with those
 * that differ from it in one bit, so a cache that ignores any bit, such as a zero's sign, gives the
 * result of the wrong one. */
#ifndef SWEEPS_INPUTS_SHUFFLED_H
#define SWEEPS_INPUTS_SHUFFLED_H

#include "sweeps/inputs/domain.h"

void shuffled_fill(const struct domain *domain, struct range range, struct batch *batch);

#endif
