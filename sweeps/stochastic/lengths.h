/* The shape pass for a stochastic rounding of arrays. */
#ifndef SWEEPS_STOCHASTIC_LENGTHS_H
#define SWEEPS_STOCHASTIC_LENGTHS_H

#include "sweeps/arrays/shape.h"
#include "sweeps/stochastic/neighbours.h"

/* Calls the subject on unlike inputs at many lengths. Each result must be a neighbour, and a tail
 * must round away as often as is due. False if the subject could not be run. */
bool lengths_try(struct worker *worker, const struct neighbours *neighbours,
                 const struct shape_pass *pass, struct shape_results *results);

#endif
