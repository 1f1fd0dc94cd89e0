/* The exact tier computes each result in a double, exactly or with a sticky bit, and rounds it
 * once. The same code is the filter tier, for math functions: there the double is an approximation,
 * from polynomial.h or filter.h, and MPFR recomputes the hard cases, which are too near a rounding
 * boundary to trust it. */
#ifndef ORACLE_FAST_EXACT_H
#define ORACLE_FAST_EXACT_H

#include "oracle/fast/decoder.h"
#include "oracle/fast/rounder.h"
#include "oracle/operation/batch.h"

struct exact {
    struct operation op;
    struct contract contract;
    struct rounder result;
    struct rounder nearest; /* Rounds by the default contract, to classify inputs. */
    struct rounder via;
    struct rounder product;
    struct rounder narrow;
    struct rounder f32;      /* For a scaled value. */
    struct decoder operands; /* For those of the source format. */
    struct decoder results;  /* Set where errors are measured. */
    struct decoder references;
    bool copies_reference; /* The user's reference gives the right results themselves. */
    bool measures;         /* Errors are measured, so batches get their exact values too. */
};

bool exact_serves(const struct operation *op, const struct contract *c);

struct exact exact_make(const struct operation *op, const struct contract *c);

void exact_free(struct exact *exact);

/* Converts a value of the direct tier to a double. Both round to the same result in any format of
 * at most 32 bits. */
double exact_value(struct number x);

/* The value of x in input i. */
double exact_x(const struct batch *batch, size_t i);

/* Fills in the batch's expected results. */
void exact_answer(const struct exact *exact, struct batch *batch);

/* Computes class_of for each input of a batch. Call exact_answer on the batch first. */
void exact_classify(const struct exact *exact, const struct batch *batch, uint8_t *classes);

/* Applies hard_cases_settle_run to the filter's values for the n inputs from index `at` of a batch.
 * Returns whether each value is now on the same side of its rounding boundary as the exact
 * value. */
bool exact_settle_run(const struct exact *exact, const struct contract *c,
                      const struct batch *batch, size_t at, size_t n, double *values);

#endif
