/* Some results of a subject, in the form that the search for patterns takes. */
#ifndef SWEEPS_PATTERNS_RESULTS_H
#define SWEEPS_PATTERNS_RESULTS_H

#include "oracle/operation/batch.h"
#include "results/tally.h"

/* The most results at once. */
enum { SLICE = 4096 };

struct results {
    struct batch batch; /* With its answers. */
    const void *out;
    const uint8_t *wrong;
    const uint8_t *unwritten; /* Outputs that the subject left as they were, or NULL for none. */
    bool in_place;            /* They are consecutive elements of a call, from a multiple of 64. */
    /* If set, inputs 2k and 2k + 1 are the lowest and the highest of a run of this many inputs of a
     * conversion. They share their result. All inputs between share their class and their answer.
     */
    const uint64_t *run_lengths;
};

static inline struct example results_example(const struct results *results, size_t i) {
    return example_in(&results->batch, results->out, i);
}

#endif
