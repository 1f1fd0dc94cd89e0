/* The inputs of a stochastic rounding. */
#ifndef SWEEPS_INPUTS_STOCHASTIC_H
#define SWEEPS_INPUTS_STOCHASTIC_H

#include "sweeps/inputs/domain.h"

/* So many x of a domain's range, whose frequencies are worth counting: the specials, and then
 * values at telling fractions of the step after a result. */
struct domain stochastic_few(const struct domain *domain, uint64_t count);

/* Sets the x of such a domain. */
void stochastic_fill_x(const struct domain *domain, struct range range, struct batch *batch);

/* Sets n values of r at random, from index `first`. With `has_ends`, one in four is the least or
 * the greatest. */
void stochastic_fill_r(const struct operation *op, uint64_t seed, struct range range, bool has_ends,
                       void *r);

/* The step between the two results that a magnitude lies between, as if they had no upper limit. */
double stochastic_step(const struct format *result, double magnitude);

#endif
