/* The step tier stores a conversion as a table of steps: runs of inputs that share one result.
 * Rounding is monotone, so equal results at both ends of a run of finite, same-sign inputs settle
 * every input between them. */
#ifndef ORACLE_FAST_STEPS_H
#define ORACLE_FAST_STEPS_H

#include "oracle/operation/batch.h"
#include "oracle/reference/direct.h"

/* A step starts just after the one before it; the first starts at 0. */
struct step {
    uint64_t last;
    uint32_t bits;
    enum expected_rule rule;
};

struct steps {
    struct step *at;
    size_t count;
};

/* Conversions from 32 or 64 bits to at most 19. Smaller sources are quicker done directly. */
bool steps_serve(const struct operation *op, const struct contract *c);

/* Covers every input pattern. Free `at` with free(). */
struct steps steps_build(const struct operation *op, const struct contract *c);

/* Checks the table against the direct tier: on a sample or, if that is NULL, at both ends of every
 * step. */
bool steps_audit(const struct steps *steps, const struct operation *op, const struct contract *c,
                 const struct batch *sample, struct message *error);

/* The index of the step that holds x, by binary search. */
size_t steps_search(const struct steps *steps, uint64_t x);

/* The same, but quick when x lies in step `near` or one beside it. */
static inline size_t steps_find(const struct steps *steps, uint64_t x, size_t near) {
    const struct step *at = steps->at;
    if (x > at[near].last) {
        return x <= at[near + 1].last ? near + 1 : steps_search(steps, x);
    }
    if (near == 0 || x > at[near - 1].last) {
        return near;
    }
    return near == 1 || x > at[near - 2].last ? near - 1 : steps_search(steps, x);
}

static inline struct expected step_expected(const struct step *step) {
    return (struct expected){step->bits, step->rule};
}

#endif
