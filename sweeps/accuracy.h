/* Measures a block's results against their exact values. */
#ifndef SWEEPS_ACCURACY_H
#define SWEEPS_ACCURACY_H

#include "oracle/oracle.h"
#include "reports/tally.h"

/* Adds the errors to the tally. `wrong` marks the results that are not the right ones, or is NULL
 * if all are; those within the bound are unmarked. Returns how many are still marked. */
size_t accuracy_judge(const struct oracle *oracle, const struct block *block, const void *out,
                      uint8_t *wrong, struct tally *tally);

#endif
