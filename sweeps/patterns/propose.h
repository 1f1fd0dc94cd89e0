/* Picks, from a sample, the few rules that best account for its wrong results. These are only
 * guesses: finder.h tests them on every result. */
#ifndef SWEEPS_PATTERNS_PROPOSE_H
#define SWEEPS_PATTERNS_PROPOSE_H

#include "sweeps/patterns/claims.h"
#include "sweeps/patterns/sample.h"

/* It takes each wrong result within its guard and its condition of which its claim is true, unless
 * an earlier rule has taken that. */
struct rule {
    struct claim claim;
    struct condition where;
    struct condition also;
    int side;
    struct extent guard; /* Of x. */
    uint64_t anchor;     /* The x of a result that it takes. */
    bool is_total;       /* The claim was also true of the sample's right results there. */
};

/* The sample must be settled. Returns how many rules there are, which is at most `room`. Unless
 * this `is_first`, the sample is of what earlier rules left, and there are none unless they take it
 * all. */
size_t propose(const struct check *check, struct bench *bench, const struct claims *models,
               const struct sample *sample, bool is_first, struct rule *rules, size_t room);

#endif
