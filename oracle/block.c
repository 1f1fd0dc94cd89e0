#include "oracle/block.h"

#include <stdlib.h>

struct block block_make(const struct operation *op, size_t room) {
    struct block block = {.op = *op};
    for (int k = 0; k < op->operands; k++) {
        block.x[k] = allocate_aligned(room * operand_format(op, k)->size);
    }
    block.right = allocate_aligned(room * op->result->size);
    block.rules = allocate_aligned(room);
    block.values = allocate_aligned(room * sizeof *block.values);
    return block;
}

void block_free(struct block *block) {
    for (int k = 0; k < MAX_OPERANDS; k++) {
        free(block->x[k]);
    }
    free(block->right);
    free(block->rules);
    free(block->values);
}

struct block block_slice(const struct block *block, size_t first, size_t n) {
    struct block slice = *block;
    for (int k = 0; k < block->op.operands; k++) {
        slice.x[k] = (char *)block->x[k] + first * operand_format(&block->op, k)->size;
    }
    slice.right = (char *)block->right + first * block->op.result->size;
    slice.rules += first;
    slice.values += first;
    slice.n = n;
    return slice;
}
