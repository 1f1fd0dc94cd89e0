/* Finds the patterns of results that are stored, and so can be read again with no subject to run.
 */
#ifndef SWEEPS_PATTERNS_STORED_H
#define SWEEPS_PATTERNS_STORED_H

#include "results/check.h"
#include "sweeps/patterns/results.h"

struct store {
    void *context;
    /* Gives the inputs and results of up to SLICE examples, from number `first`, which is 0 or
     * where the last reading ended. `*count` is 0 at the end. False on an error. */
    bool (*read)(void *context, uint64_t first, struct example *examples, size_t *count);
    bool has_right_results; /* All of them. Otherwise it may have some. */
};

/* The check's tally must be of just these results. If it is not, the check gets no patterns. */
void stored_patterns(const struct store *store, struct check *check);

/* The patterns of a list of wrong results, which no tally has. */
struct patterns listed_patterns(const struct operation *op, const struct contract *c,
                                const struct example *wrong, size_t count);

#endif
