/* The rules that stand for facts, as ways to give a subject's wrong results. */
#ifndef SWEEPS_BLOCKS_BLOCK_FACTS_H
#define SWEEPS_BLOCKS_BLOCK_FACTS_H

#include "oracle/blocks/block_oracle.h"
#include "results/block_tally.h"
#include "subjects/subject.h"

struct block_facts {
    uint64_t of_scales;   /* A bit for each fact that has a rule for the scale, */
    uint64_t of_elements; /* and for the elements. */
    struct block_rule rules[FACTS];
};

/* Free the result. */
struct block_facts *block_facts_make(const struct block_oracle *o, enum packing packing);

#endif
