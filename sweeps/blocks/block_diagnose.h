/* Finishes the account of a block format's faults, once the sweep has sorted them. */
#ifndef SWEEPS_BLOCKS_BLOCK_DIAGNOSE_H
#define SWEEPS_BLOCKS_BLOCK_DIAGNOSE_H

#include "results/check.h"
#include "sweeps/engine.h"

/* Drops the facts that a sample shows to be chance, tries each example alone, and names a contract
 * if the whole sweep passes under it. */
void block_diagnose(struct worker *worker, const struct sweep *swept, struct check *check);

#endif
