/* Judges the blocks of a call, and sorts their faults into a tally. */
#ifndef SWEEPS_BLOCKS_BLOCK_JUDGE_H
#define SWEEPS_BLOCKS_BLOCK_JUDGE_H

#include "results/tally.h"
#include "sweeps/blocks/block_call.h"
#include "sweeps/blocks/block_facts.h"

struct block_judge {
    const struct block_oracle *oracle;
    const struct block_facts *facts; /* NULL if the faults need only be counted. */
    bool audits;                     /* MPFR confirms every block, and not just a few. */
};

/* False if MPFR disagrees with the fast tier. */
bool blocks_judge(const struct block_judge *judge, const struct blocks *blocks,
                  const struct block_results *results, struct tally *tally, struct message *error);

/* The example of a tally's largest pattern, in words. */
struct message blocks_first_example(const struct operation *op, const struct tally *tally);

#endif
