/* Measures a batch's results against their exact values. */
#ifndef SWEEPS_JUDGE_ACCURACY_H
#define SWEEPS_JUDGE_ACCURACY_H

#include "oracle/oracle.h"
#include "results/tally.h"

/* Adds the errors to the tally. `wrong` marks the results that are not the right ones, or is NULL
 * if all are; those within the bound are unmarked. Returns how many are still marked. */
size_t accuracy_judge(const struct oracle *oracle, const struct batch *batch, const void *out,
                      uint8_t *wrong, struct tally *tally);

#endif
