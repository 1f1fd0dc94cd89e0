/* The exact tier: the result in a double, exact or with a sticky bit, then rounded once.
 * It is also the filter tier, where the double is only close, and MPFR gives the values in doubt.
 */
#ifndef ORACLE_FAST_EXACT_H
#define ORACLE_FAST_EXACT_H

#include "oracle/fast/rounder.h"
#include "oracle/operation/batch.h"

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

/* Fills in the batch's answers. */
void exact_answer(const struct exact *exact, struct batch *batch);

/* Gives each input of a batch that has its answers the class that class_of does. */
void exact_classify(const struct exact *exact, const struct batch *batch, uint8_t *classes);

/* hard_cases_lean, on the filter's values for n of a batch's inputs from `at`. Returns whether they
 * are now on their true sides. */
bool exact_lean(const struct exact *exact, const struct contract *c, const struct batch *batch,
                size_t at, size_t n, double *values);

#endif
