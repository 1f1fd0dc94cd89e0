/* The scales that a check runs under, and the boundary inputs of a scaled conversion. */
#ifndef SWEEPS_INPUTS_SCALES_H
#define SWEEPS_INPUTS_SCALES_H

#include "sweeps/inputs/domain.h"

/* A seeded set of hard ones, or none if the operation has no constants. */
struct scales scales_usual(const struct operation *op, uint64_t seed);

/* Sets the constants of a scaled conversion's inputs. */
void scales_fill(const struct domain *domain, struct range range, struct batch *batch);

/* How many boundary inputs there are under each scale. */
uint64_t scaled_count(const struct domain *domain);

/* Sets their x. */
void scaled_fill_x(const struct domain *domain, struct range range, struct batch *batch);

#endif
