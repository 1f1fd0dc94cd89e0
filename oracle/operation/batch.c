#include "oracle/operation/batch.h"

#include <stdlib.h>

struct batch batch_make(const struct operation *op, size_t room) {
    struct batch batch = {.op = *op};
    for (int k = 0; k < op->operands; k++) {
        batch.x[k] = allocate_aligned(room * operand_format(op, k)->size);
    }
    if (op->reference) {
        batch.reference = allocate_aligned(room * op->reference->size);
    }
    batch.expected = allocate_aligned(room * op->result->size);
    batch.rules = allocate_aligned(room);
    batch.values = allocate_aligned(room * sizeof *batch.values);
    return batch;
}

void batch_free(struct batch *batch) {
    for (int k = 0; k < MAX_OPERANDS; k++) {
        free(batch->x[k]);
    }
    free(batch->reference);
    free(batch->expected);
    free(batch->rules);
    free(batch->values);
}

struct batch batch_slice(const struct batch *batch, size_t first, size_t n) {
    struct batch slice = *batch;
    for (int k = 0; k < batch->op.operands; k++) {
        slice.x[k] = (char *)batch->x[k] + first * operand_format(&batch->op, k)->size;
    }
    slice.expected = (char *)batch->expected + first * batch->op.result->size;
    if (batch->reference) {
        slice.reference = (char *)batch->reference + first * batch->op.reference->size;
    }
    slice.rules += first;
    slice.values += first;
    slice.n = n;
    return slice;
}
