/* Adds the faults of one block to a tally, and tests on each the facts that are not yet refuted. */
#ifndef SWEEPS_BLOCKS_BLOCK_FAULTS_H
#define SWEEPS_BLOCKS_BLOCK_FAULTS_H

#include "sweeps/blocks/block_judge.h"

struct block_case {
    const struct block_judge *judge;
    struct tally *tally;
    const struct blocks *blocks; /* Its call's. */
    const struct block_results *results;
    uint64_t index; /* In the domain. */
    struct block block;
    bool has_wrong_scale;
    struct block_factor factor; /* All 0 unless its elements are to be rounded. */
};

/* A zero or a NaN, in this lane, that decodes to something else. */
void block_add_special(const struct block_case *c, enum symptom symptom, size_t lane);

void block_add_scale(const struct block_case *c, enum symptom symptom);

/* Adds those that are marked. Returns whether one became an example. */
bool block_add_elements(const struct block_case *c, const void *want, const uint8_t *wrong);

#endif
