/* A sample of a subject's results, right and wrong, on which patterns are first tried. It does not
 * depend on the order in which the results come. */
#ifndef SWEEPS_PATTERNS_SAMPLE_H
#define SWEEPS_PATTERNS_SAMPLE_H

#include "oracle/oracle.h"
#include "results/tally.h"
#include "sweeps/patterns/results.h"

struct sampled {
    struct example example;
    bool wrong;
    bool unwritten;
    uint32_t stratum; /* Results of one stratum are alike, so the sample takes from each in turn. */
    uint32_t rank;    /* Its turn. */
    uint64_t hash;
};

/* Start with `{op, most}`. Free `at`. */
struct sample {
    const struct operation *op;
    size_t most; /* Of the wrong results, and again of the right ones. Both fit in one SLICE. */
    size_t count;
    struct sampled *at;
};

/* Adds about `quota` of the marked results, which are all wrong or all right, with the first and
 * the last. Safe to call from many threads. */
void sample_add_marked(struct sample *sample, const struct results *results, const uint8_t *marks,
                       size_t quota);

/* Thins the sample to its size, and puts it in order of x. */
void sample_settle(struct sample *sample);

void sample_forget_wrong(struct sample *sample);

/* Up to SLICE examples as results, with the arrays that those point to. */
struct listed {
    struct results results;
    uint64_t out[SLICE];
    uint8_t wrong[SLICE];
    uint8_t unwritten[SLICE];
};

struct listed *listed_make(const struct oracle *oracle, const struct example *examples,
                           size_t count);

/* The same for a sample that is settled. */
struct listed *sample_list(const struct sample *sample, const struct oracle *oracle);

void listed_free(struct listed *listed);

#endif
