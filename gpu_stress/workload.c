#include "gpu_stress/workload.h"

#include <stdlib.h>
#include <string.h>

/* Pair k of a workload that updates each cell once: the cell's start, and the operand. */
static struct input single_pair(const struct trial *trial, uint64_t seed, uint64_t k) {
    const struct format *f = trial->op.source;
    if (trial->workload.values == VALUES_EVERY_PAIR) {
        return (struct input){.x = {(k >> f->width) & format_mask(f), k & format_mask(f)}};
    }
    const struct input low = operands_boundary(f, seed, k);
    if (!trial->op.is_pair) {
        return low;
    }
    /* Each lane gets every boundary pair, beside an unrelated one. */
    const struct input high = operands_boundary(f, seed, k ^ 0x155);
    return (struct input){.x = {operands_pack(&trial->op, low.x[0], high.x[0]),
                                operands_pack(&trial->op, low.x[1], high.x[1])}};
}

/* One update to each cell. `number` is the round's place in the whole workload, and `round` its
 * place in this launch. */
static void make_singles(struct trial *trial, uint64_t seed, uint64_t number, size_t round,
                         uint16_t base) {
    const struct everyfloat_launch *launch = &trial->launch;
    for (size_t i = 0; i < launch->round_updates; i++) {
        const struct input pair = single_pair(trial, seed, number * launch->round_updates + i);
        bits_store(launch->memory + round * launch->round_bytes + base, launch->size, i, pair.x[0]);
        launch->updates[round * launch->round_updates + i] =
            (struct everyfloat_update){.operand = pair.x[1], .index = (uint32_t)i, .base = base};
    }
}

static void make_contended(struct trial *trial, uint64_t seed, size_t round, uint16_t base) {
    const struct workload *w = &trial->workload;
    const struct everyfloat_launch *launch = &trial->launch;
    const struct draw draw = {&trial->op, &trial->contract, w->values, seed};
    unsigned char *array = launch->memory + round * launch->round_bytes + base;
    const size_t targets = (launch->cells - 1) / w->stride + 1;
    for (size_t cell = 0; cell < launch->cells; cell += w->stride) {
        bits_store(array, launch->size, cell, operands_start(draw, cell));
    }
    for (size_t i = 0; i < launch->round_updates; i++) {
        const uint32_t index = (uint32_t)(bits_random(~seed, i) % targets * w->stride);
        launch->updates[round * launch->round_updates + i] =
            (struct everyfloat_update){operands_at(draw, i), index, base};
    }
}

static void make_round(struct trial *trial, uint64_t seed, uint64_t number, size_t round) {
    const struct workload *w = &trial->workload;
    const struct everyfloat_launch *launch = &trial->launch;
    const size_t lanes = workload_lanes(launch);
    const uint64_t fill = operands_fill(trial->op.source, number / lanes);
    for (size_t at = 0; at < launch->round_bytes; at += sizeof fill) {
        memcpy(launch->memory + round * launch->round_bytes + at, &fill, sizeof fill);
    }
    /* The array starts one lane further on in each round or, for VALUES_EVERY_PAIR, in each pass
     * over all the pairs. An array that is one word always starts at the word. */
    uint64_t turn = number;
    if (w->values == VALUES_EVERY_PAIR) {
        turn = (number * launch->round_updates) >> (2 * trial->op.source->width);
    }
    const size_t first_lane = w->cells ? turn % lanes : 0;
    const uint16_t base = (uint16_t)(MARGIN + first_lane * launch->size);
    if (w->values == VALUES_BOUNDARIES || w->values == VALUES_EVERY_PAIR) {
        make_singles(trial, seed, number, round, base);
    } else {
        make_contended(trial, bits_random(seed, number), round, base);
    }
}

void trial_make(struct trial *trial, uint64_t seed, uint64_t first, size_t rounds) {
    struct everyfloat_launch *launch = &trial->launch;
    launch->size = operation_cell_size(&trial->op);
    launch->cells = trial->workload.cells ? trial->workload.cells : workload_lanes(launch);
    launch->rounds = rounds;
    launch->round_updates = trial->workload.updates;
    launch->round_bytes = (launch->cells * launch->size / MARGIN + 4) * MARGIN;
    launch->memory = allocate(rounds, launch->round_bytes);
    launch->updates = allocate(rounds * launch->round_updates, sizeof *launch->updates);
    launch->seen = allocate(rounds * launch->round_updates, sizeof *launch->seen);
#pragma omp parallel for
    for (size_t round = 0; round < rounds; round++) {
        make_round(trial, seed, first + round, round);
    }
    trial->before = allocate(rounds, launch->round_bytes);
    memcpy(trial->before, launch->memory, rounds * launch->round_bytes);
}

void trial_free(struct trial *trial) {
    free(trial->launch.memory);
    free(trial->launch.updates);
    free(trial->launch.seen);
    free(trial->before);
}
