/* The two results that a stochastic rounding may give, and the pass that tries each input once. */
#ifndef SWEEPS_STOCHASTIC_NEIGHBOURS_H
#define SWEEPS_STOCHASTIC_NEIGHBOURS_H

#include "sweeps/engine.h"

struct neighbours {
    struct operation op;
    struct oracle down; /* Of the plain conversion. */
    struct oracle up;
    uint64_t beyond; /* From this magnitude, x is a whole step past the largest result. */
};

struct neighbour_pair {
    struct expected inward;
    struct expected outward;
    double fraction; /* How far x is from the first to the second. It is 0 if they are the same. */
};

/* Close them even if this fails. */
bool neighbours_open(struct worker *worker, const struct domain *domain, const struct contract *c,
                     enum oracle_choice choice, struct neighbours *neighbours);

void neighbours_close(struct neighbours *neighbours);

/* By the direct tier. */
struct neighbour_pair neighbours_of(const struct neighbours *neighbours, uint64_t x);

bool neighbours_accept(const struct format *f, const struct neighbour_pair *pair, uint64_t got);

/* Adds a result that they do not accept. */
void neighbours_add_fault(const struct neighbours *neighbours, const struct neighbour_pair *pair,
                          struct input input, uint64_t got, struct tally *tally);

/* Has MPFR derive each example again. A disagreement is the worker's error. */
bool neighbours_confirm(struct worker *worker, const struct neighbours *neighbours,
                        const struct faults *faults);

/* A sweep's trial, whose context is the neighbours. */
sweep_trial neighbours_try;

#endif
