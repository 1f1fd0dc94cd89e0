/* Counts how often each of a few inputs rounds away, over every r or over random draws. */
#ifndef SWEEPS_STOCHASTIC_COUNTING_H
#define SWEEPS_STOCHASTIC_COUNTING_H

#include "sweeps/stochastic/neighbours.h"

/* So many inputs take turns in a call. Each then stays in one lane of a vector, however that lane's
 * bits are wired. */
enum { COUNTED_TOGETHER = 32 };

struct counting {
    const struct neighbours *neighbours;
    uint64_t inputs;
    uint64_t trials; /* For each. */
    bool is_exact;   /* They are every r. */
    uint64_t seed;
};

/* How much counting a domain's density pays for. If `inputs` is the domain's count, it takes in
 * every input. */
struct counting counting_plan(const struct domain *domain);

/* The step between the chances that the random bits can give. */
double counting_resolution(const struct operation *op);

/* Whether right code may round away in so many of the trials. */
bool counting_is_right(const struct counting *counting, uint64_t away, double fraction);

/* A sweep's trial, for batches of COUNTED_TOGETHER. Its context is the counting. */
sweep_trial counting_try;

#endif
