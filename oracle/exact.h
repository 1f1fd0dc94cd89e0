/* The exact tier: the result in a double, exact or with a sticky bit, then rounded once. */
#ifndef ORACLE_EXACT_H
#define ORACLE_EXACT_H

#include "oracle/block.h"
#include "oracle/rounder.h"

struct exact {
    struct operation op;
    struct contract contract;
    struct rounder result;
    struct rounder via;
    struct rounder product;
    double *values; /* Of every pattern, for a source of at most 16 bits. */
};

bool exact_serves(const struct operation *op, const struct contract *c);

/* Free `values` with free(). */
struct exact exact_make(const struct operation *op, const struct contract *c);

/* Fills in the block's wants. */
void exact_answer(const struct exact *exact, struct block *block);

/* Gives each input of the block the class that class_of does. */
void exact_classify(const struct exact *exact, const struct block *block, uint8_t *classes);

#endif
