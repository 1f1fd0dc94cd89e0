/* The right answers for one operation under one contract, from the fastest tier that serves it. */
#ifndef ORACLE_ORACLE_H
#define ORACLE_ORACLE_H

#include "oracle/steps.h"

struct oracle {
    struct operation op;
    struct contract contract;
    struct steps steps; /* Empty when the direct tier answers. */
};

/* Builds and audits a fast tier, unless `direct` forbids one. Close it even if this fails. */
bool oracle_open(struct oracle *oracle, const struct operation *op, const struct contract *c,
                 bool direct, uint64_t seed, struct message *error);

void oracle_close(struct oracle *oracle);

/* "steps" or "direct". */
const char *oracle_tier(const struct oracle *oracle);

/* Answers n inputs in any order. Safe to call from many threads. */
void oracle_answer(const struct oracle *oracle, const struct input *inputs, struct want *wants,
                   size_t n);

#endif
