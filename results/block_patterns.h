/* The faults of a block format, joined into a few statements and put into words. */
#ifndef RESULTS_BLOCK_PATTERNS_H
#define RESULTS_BLOCK_PATTERNS_H

#include "results/block_tally.h"

struct block_pattern {
    enum fact fact;       /* FACTS if it has none, and so is of one symptom. */
    enum symptom symptom; /* That of its example. */
    struct block_fault fault;
};

struct block_patterns {
    size_t count;
    struct block_pattern at[SYMPTOMS * REGIONS]; /* The largest first. */
};

struct block_patterns block_patterns_of(const struct block_tally *tally);

struct message block_pattern_text(const struct block_pattern *p, const struct operation *op,
                                  const struct contract *c);

/* Changes a contract to one that may account for every fault. False if there is none. */
bool block_likely_cause(const struct block_tally *tally, const struct operation *op,
                        struct contract *c);

extern const char *const symptom_texts[SYMPTOMS];

/* "0x7E = 0.5". A code with an offset is told as the number that it stands for. */
struct word block_code_text(const struct operation *op, const struct format *f, uint32_t bits);

/* "maximum 0x40B00000 = 5.5   got scale 0x7E = 0.5   want 0x7F = 1". */
struct message block_example_text(const struct operation *op, enum symptom symptom,
                                  const struct block_example *example);

#endif
