#include "oracle/fast/scaled.h"

#include "oracle/fast/doubles.h"

#include <string.h>

VECTORISED static void add_times(double *restrict values, const double *restrict zeros, double sign,
                                 size_t n) {
    for (size_t i = 0; i < n; i++) {
        values[i] += sign * zeros[i];
    }
}

void scaled_values(const struct operation *op, const struct contract *c, const struct rounder *f32,
                   const double *const operands[], size_t n, double *values) {
    _Alignas(64) double shifted[ROUNDER_PIECE];
    _Alignas(64) double reciprocals[ROUNDER_PIECE];
    const enum scaling scaling = contract_scaling(c, op);
    struct doubles in = {n, operands[0], .y = operands[OPERAND_SCALE]};
    if (!format_is_float(op->source)) {
        add_times(memcpy(shifted, in.x, n * sizeof *shifted), operands[OPERAND_ZERO], -1, n);
        in.x = shifted;
    }
    if (scaling == SCALING_RECIPROCAL) {
        doubles_recip(reciprocals, &(struct doubles){n, .x = in.y, .y = in.y});
        rounder_round(f32, reciprocals, n);
        in.y = reciprocals;
    }
    const bool divides = scaling == SCALING_DIVIDE || (scaling == SCALING_EXACT && op->narrows);
    if (divides) {
        doubles_div(values, &in);
    } else {
        doubles_mul(values, &in);
    }
    if (scaling != SCALING_EXACT) {
        rounder_round(f32, values, n);
    }
    if (c->zero_first) {
        memcpy(shifted, values, n * sizeof *values);
        doubles_add(values, &(struct doubles){n, shifted, .y = operands[OPERAND_ZERO]});
    }
    if (c->zero_first && scaling != SCALING_EXACT) {
        rounder_round(f32, values, n);
    }
}

void scaled_add_zero(enum rounding mode, const double *zeros, size_t n, double *values) {
    rounder_wholes(mode, values, n);
    add_times(values, zeros, 1, n);
}

static inline void fill_loop(void *array, size_t n, uint64_t bits, size_t size) {
    for (size_t i = 0; i < n; i++) {
        bits_store(array, size, i, bits);
    }
}

VECTORISED static void fill(void *array, size_t size, size_t n, uint64_t bits) {
    BITS_SIZED(size, fill_loop, array, n, bits);
}

void scaled_fill(struct batch *batch, struct expected expected) {
    fill(batch->expected, batch->op.result->size, batch->n, expected.bits);
    memset(batch->rules, (int)expected.rule, batch->n);
    batch->open = expected.rule == EXPECT_OPEN ? batch->n : 0;
}
