/* Judges the results for a block of inputs against the block's own answers. */
#ifndef SWEEPS_LISTED_H
#define SWEEPS_LISTED_H

#include "oracle/oracle.h"
#include "reports/tally.h"

/* The most inputs in one block. */
enum { LISTED_BLOCK = 1 << 16 };

/* Adds the block to a tally. */
void listed_judge(const struct oracle *oracle, const struct block *block, const void *out,
                  struct tally *tally);

#endif
