#include "sweeps/blocks/block_call.h"

#include <string.h>

size_t block_call_length(const struct subject *subject, size_t count) {
    const size_t unit = MAX_OF(subject->lanes / subject->op.block_size, 1);
    return (count + unit - 1) / unit * unit;
}

void block_call_lay(const struct operation *op, const struct everyfloat_call *call, size_t at,
                    const struct blocks *blocks, size_t count) {
    const struct format *scale = operand_format(op, OPERAND_SCALES);
    const size_t in_bytes = op->block_size * op->source->size;
    const size_t out_bytes = op->block_size * op->result->size;
    char *scales = (char *)call->x[OPERAND_SCALES] + at * scale->size;
    memcpy((char *)call->x[0] + at * in_bytes, blocks->in, count * in_bytes);
    for (size_t i = 0; i < count; i++) {
        memset((char *)call->out + (at + i) * out_bytes,
               block_filler(op->result, blocks->first + i), out_bytes);
        bits_store(scales, scale->size, i,
                   op->narrows ? block_filler(scale, blocks->first + i) * UINT32_C(0x01010101)
                               : bits_load(blocks->scales, scale->size, i));
    }
    if (op->block->has_global) {
        memcpy(call->x[OPERAND_GLOBAL], &blocks->global, sizeof blocks->global);
    }
}

bool block_call(struct worker *worker, int thread, enum host_env env, const struct blocks *blocks,
                struct block_results *results) {
    enum { VECTOR = 64 };
    const struct subject *subject = worker->subject;
    const struct operation *op = &subject->op;
    const struct port *port = &worker->ports[thread];
    const size_t unit = subject->longest_call ? 1 : MIN_OF(subject_batch(subject), VECTOR);
    const size_t length = block_call_length(subject, (blocks->count + unit - 1) / unit * unit);
    const struct everyfloat_call call = {
        port->out, {port->x[0], port->x[1], port->x[2]}, .n = length * op->block_size};
    for (size_t at = 0; at < length; at += blocks->count) {
        block_call_lay(op, &call, at, blocks, MIN_OF(blocks->count, length - at));
    }
    *results =
        (struct block_results){call.out, op->narrows ? call.x[OPERAND_SCALES] : blocks->scales};
    struct message error;
    return worker_report(worker, worker_try(worker, thread, env, call, &error), &error);
}
