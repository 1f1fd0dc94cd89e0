#include "oracle/block.h"

#include <stdlib.h>

struct block block_make(const struct operation *op, size_t room) {
    struct block block = {.op = *op};
    for (int k = 0; k < op->operands; k++) {
        block.x[k] = allocate_aligned(room * operand_format(op, k)->size);
    }
    block.right = allocate_aligned(room * op->result->size);
    block.rules = allocate_aligned(room);
    return block;
}

void block_free(struct block *block) {
    for (int k = 0; k < MAX_OPERANDS; k++) {
        free(block->x[k]);
    }
    free(block->right);
    free(block->rules);
}
