/* The exact tier: the result in a double, exact or with a sticky bit, then rounded once.
 * It is also the filter tier, where the double is only close, and MPFR gives the values in doubt.
 */
#ifndef ORACLE_EXACT_H
#define ORACLE_EXACT_H

#include "oracle/block.h"
#include "oracle/rounder.h"

struct exact {
    struct operation op;
    struct contract contract;
    struct rounder result;
    struct rounder nearest; /* Under the default contract, by which inputs are classed. */
    struct rounder via;
    struct rounder product;
    double *values;  /* Of every pattern, for a source of at most 16 bits. */
    double *results; /* The same for the result, where errors are measured. */
    bool measures;
};

bool exact_serves(const struct operation *op, const struct contract *c);

struct exact exact_make(const struct operation *op, const struct contract *c);

void exact_free(struct exact *exact);

/* Results of at most 32 bits as doubles, with NaN for bits that are outside the format. */
void exact_decode_results(const struct exact *exact, const void *bits, size_t n, double *values);

/* A value of the direct tier as a double that rounds as it does, into at most 32 bits. */
double exact_value(struct number x);

/* Fills in the block's wants. */
void exact_answer(const struct exact *exact, struct block *block);

/* Gives each input of a block that has its answers the class that class_of does. */
void exact_classify(const struct exact *exact, const struct block *block, uint8_t *classes);

/* doubts_lean, on the filter's values for n of a block's inputs from `at`. Returns whether they are
 * now on their true sides. */
bool exact_lean(const struct exact *exact, const struct contract *c, const struct block *block,
                size_t at, size_t n, double *values);

#endif
