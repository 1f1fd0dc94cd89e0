/* Measures a batch's results against their exact values. */
#ifndef SWEEPS_JUDGE_ACCURACY_H
#define SWEEPS_JUDGE_ACCURACY_H

#include "oracle/oracle.h"
#include "results/tally.h"

/* Adds the errors to `accuracy`, unless that is NULL. `wrong` is 1 for each result that is not the
 * expected one, or is NULL if there is none. Marks are cleared for results within the bound.
 * Returns how many remain. */
size_t accuracy_judge(const struct oracle *oracle, const struct batch *batch, const void *out,
                      uint8_t *wrong, struct accuracy *accuracy);

#endif
