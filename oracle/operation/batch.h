/* Inputs and their expected results, in arrays with the layout that a subject takes. */
#ifndef ORACLE_OPERATION_BATCH_H
#define ORACLE_OPERATION_BATCH_H

#include "oracle/operation/expected.h"
#include "oracle/operation/operation.h"

struct batch {
    struct operation op;
    size_t n;
    bool consecutive; /* The last operand counts up, and the others do not change. */
    void *x[MAX_OPERANDS];
    void *reference; /* What the user's reference gave, if there is one. */
    void *expected;  /* The bits of each expected result. */
    uint8_t *rules;  /* The enum expected_rule of each. */
    double *values;  /* The unrounded results, if the oracle measures errors. */
    size_t open;     /* How many of the rules leave anything unjudged. */
};

/* An empty batch with room for this many inputs. */
struct batch batch_make(const struct operation *op, size_t room);

void batch_free(struct batch *batch);

/* A view of the n inputs from index `first`. It shares the batch's arrays. */
struct batch batch_slice(const struct batch *batch, size_t first, size_t n);

static inline struct input batch_input(const struct batch *batch, size_t i) {
    struct input input = {0};
    if (batch->reference) {
        input.reference = bits_load(batch->reference, batch->op.reference->size, i);
    }
    for (int k = 0; k < MAX_OPERANDS && k < batch->op.operands; k++) {
        input.x[k] = bits_load(batch->x[k], operand_format(&batch->op, k)->size, i);
    }
    return input;
}

static inline void batch_set_input(struct batch *batch, size_t i, struct input input) {
    if (batch->reference) {
        bits_store(batch->reference, batch->op.reference->size, i, input.reference);
    }
    for (int k = 0; k < batch->op.operands; k++) {
        bits_store(batch->x[k], operand_format(&batch->op, k)->size, i, input.x[k]);
    }
}

static inline struct expected batch_expected(const struct batch *batch, size_t i) {
    return (struct expected){bits_load(batch->expected, batch->op.result->size, i),
                             (enum expected_rule)batch->rules[i]};
}

static inline void batch_set_expected(struct batch *batch, size_t i, struct expected expected) {
    bits_store(batch->expected, batch->op.result->size, i, expected.bits);
    batch->rules[i] = (uint8_t)expected.rule;
}

#endif
