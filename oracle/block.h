/* Inputs and their right answers, in arrays laid out as a subject's are. */
#ifndef ORACLE_BLOCK_H
#define ORACLE_BLOCK_H

#include "oracle/operation.h"
#include "oracle/want.h"

struct block {
    struct operation op;
    size_t n;
    bool consecutive; /* The last operand counts up, and the others do not change. */
    void *x[MAX_OPERANDS];
    void *right;    /* The bits of each want. */
    uint8_t *rules; /* The rule of each want. */
    double *values; /* For an oracle that measures errors: the exact values, or nearly. */
    size_t open;    /* How many of the rules are WANT_OPEN. */
};

/* An empty block with room for this many inputs. */
struct block block_make(const struct operation *op, size_t room);

void block_free(struct block *block);

/* The n inputs from `first`, in the same arrays. */
struct block block_slice(const struct block *block, size_t first, size_t n);

static inline struct input block_input(const struct block *block, size_t i) {
    struct input input = {{0}};
    for (int k = 0; k < MAX_OPERANDS && k < block->op.operands; k++) {
        input.x[k] = bits_load(block->x[k], operand_format(&block->op, k)->size, i);
    }
    return input;
}

static inline void block_set_input(struct block *block, size_t i, struct input input) {
    for (int k = 0; k < block->op.operands; k++) {
        bits_store(block->x[k], operand_format(&block->op, k)->size, i, input.x[k]);
    }
}

static inline struct want block_want(const struct block *block, size_t i) {
    return (struct want){bits_load(block->right, block->op.result->size, i),
                         (enum want_rule)block->rules[i]};
}

static inline void block_set_want(struct block *block, size_t i, struct want want) {
    bits_store(block->right, block->op.result->size, i, want.bits);
    block->rules[i] = (uint8_t)want.rule;
}

#endif
