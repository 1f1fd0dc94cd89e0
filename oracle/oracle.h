/* The right answers for one operation under one contract, from the fastest tier that serves it. */
#ifndef ORACLE_ORACLE_H
#define ORACLE_ORACLE_H

#include "oracle/blocks/block_oracle.h"
#include "oracle/fast/exact.h"
#include "oracle/fast/singles.h"
#include "oracle/fast/steps.h"

enum tier { TIER_DIRECT, TIER_EXACT, TIER_FILTER, TIER_STEPS };

extern const char *const tier_names[];

struct oracle {
    struct operation op;
    struct contract contract;
    enum tier tier;
    bool audits;     /* A sweep compares the tiers on every input. */
    bool vectorised; /* `exact` answers batches; beside steps, those that come in no order. */
    struct exact exact;
    struct steps steps;
    struct singles singles; /* A quick test for a long sweep, if there is one. */
    bool has_polynomial;    /* Or that sweep is of an f32 function, and its results can be measured
                               against one. */
    struct block_oracle blocks; /* For a block format, in place of those. */
};

/* Builds the last tier, up to `most`, that serves the operation; a filter counts as exact. Steps
 * pay only for a long sweep of consecutive inputs. */
struct oracle oracle_open(const struct operation *op, const struct contract *c, enum tier most);

void oracle_close(struct oracle *oracle);

/* Whether the direct tier confirms answer i of a batch. */
bool oracle_agrees(const struct oracle *oracle, const struct batch *sample, size_t i);

/* Compares a fast tier with the direct one on a sample, whose answers it may fill in. */
bool oracle_audit(const struct oracle *oracle, struct batch *sample, struct message *error);

/* Fills in a batch's answers. Safe to call from many threads. */
void oracle_answer(const struct oracle *oracle, struct batch *batch);

/* The class of each input for which `wanted` is not 0. */
void oracle_classify(const struct oracle *oracle, const struct batch *batch, const uint8_t *wanted,
                     uint8_t *classes);

#endif
