#include "gpu_stress/workload.h"

#include "gpu_stress/addends.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = 16, MOST_RIVALS = 48 };

/* The cells in a 32-bit word, but at least 2. */
static size_t lanes_of(const struct everyfloat_launch *launch) {
    return MAX_OF(4 / launch->size, 2);
}

/* Pair k of a workload that adds once to each cell: the cell's start, and the addend. */
static struct input single_pair(const struct trial *trial, uint64_t seed, uint64_t k) {
    const struct format *f = trial->op.source;
    if (trial->workload.values == VALUES_EVERY_PAIR) {
        return (struct input){.x = {(k >> f->width) & format_mask(f), k & format_mask(f)}};
    }
    return addends_boundary(f, seed, k);
}

/* One add to each cell. `number` is the round's place in the whole workload, and `round` its place
 * in this launch. */
static void make_singles(struct trial *trial, uint64_t seed, uint64_t number, size_t round,
                         uint16_t base) {
    const struct format *f = trial->op.source;
    const struct everyfloat_launch *launch = &trial->launch;
    for (size_t i = 0; i < launch->round_adds; i++) {
        const struct input pair = single_pair(trial, seed, number * launch->round_adds + i);
        bits_store(launch->memory + round * launch->round_bytes + base, f->size, i, pair.x[0]);
        launch->adds[round * launch->round_adds + i] =
            (struct everyfloat_add){.addend = pair.x[1], .index = (uint32_t)i, .base = base};
    }
}

/* A rival adds to the cell itself or to another lane of its word, if the array has one there. */
static uint32_t rival_index(const struct trial *trial, const struct everyfloat_add *victim,
                            uint64_t r) {
    const size_t size = trial->launch.size;
    const size_t at = victim->base + victim->index * size;
    const size_t other = size < 4 ? (at & ~(size_t)3) + r * size % 4 : at;
    const size_t index = (other - victim->base) / size;
    const bool in_array = other >= victim->base && index < trial->launch.cells;
    return in_array ? (uint32_t)index : victim->index;
}

/* Usually 0 to 2. One add in four gets a longer run, of up to MOST_RIVALS. */
static size_t rival_count(uint64_t r) {
    const bool long_run = (r >> 32) % 4 == 0;
    return long_run ? (r >> 40) % MOST_RIVALS + 1 : (r >> 40) % 3;
}

static void make_contended(struct trial *trial, uint64_t seed, size_t round, uint16_t base) {
    const struct workload *w = &trial->workload;
    const struct everyfloat_launch *launch = &trial->launch;
    const struct scale scale = {trial->op.source, seed, trial->contract.flush != FLUSH_NONE};
    const bool sums = w->values == VALUES_SUMS;
    unsigned char *array = launch->memory + round * launch->round_bytes + base;
    size_t targets = 0;
    size_t cell = 0;
    do {
        const uint64_t start =
            sums ? addends_sum_start(scale) : addends_chain(scale, ROUND_ADDS + cell);
        bits_store(array, launch->size, cell, start);
        targets++;
        cell += w->stride;
    } while (cell < launch->cells);

    struct everyfloat_add *adds = launch->adds + round * launch->round_adds;
    size_t victim = 0; /* The latest add that is not a rival. Its rivals follow it. */
    for (size_t i = 0; i < launch->round_adds; i++) {
        const uint64_t r = bits_random(~seed, i);
        adds[i] = (struct everyfloat_add){
            .addend = sums ? addends_sum(scale, i) : addends_chain(scale, i),
            .index = (uint32_t)(r % targets * w->stride),
            .base = base,
        };
        const bool is_rival = i > victim && i <= victim + adds[victim].rivals;
        if (is_rival) {
            adds[i].index = rival_index(trial, &adds[victim], r);
        } else if (w->rivals) {
            victim = i;
            adds[i].rivals = (uint16_t)MIN_OF(rival_count(r), launch->round_adds - 1 - i);
        }
    }
}

static void make_round(struct trial *trial, uint64_t seed, uint64_t number, size_t round) {
    const struct workload *w = &trial->workload;
    const struct everyfloat_launch *launch = &trial->launch;
    const size_t lanes = lanes_of(launch);
    const uint64_t fill = addends_fill(trial->op.source, number / lanes);
    for (size_t at = 0; at < launch->round_bytes; at += sizeof fill) {
        memcpy(launch->memory + round * launch->round_bytes + at, &fill, sizeof fill);
    }
    /* The array starts one lane further on in each round or, for VALUES_EVERY_PAIR, in each pass
     * over all the pairs. An array that is one word always starts at the word. */
    uint64_t turn = number;
    if (w->values == VALUES_EVERY_PAIR) {
        turn = (number * launch->round_adds) >> (2 * trial->op.source->width);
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
    launch->size = trial->op.source->size;
    launch->cells = trial->workload.cells ? trial->workload.cells : lanes_of(launch);
    launch->rounds = rounds;
    launch->round_adds = trial->workload.adds;
    launch->round_bytes = (launch->cells * launch->size / MARGIN + 4) * MARGIN;
    launch->memory = allocate(rounds, launch->round_bytes);
    launch->adds = allocate(rounds * launch->round_adds, sizeof *launch->adds);
    launch->seen = allocate(rounds * launch->round_adds, sizeof *launch->seen);
#pragma omp parallel for
    for (size_t round = 0; round < rounds; round++) {
        make_round(trial, seed, first + round, round);
    }
    trial->before = allocate(rounds, launch->round_bytes);
    memcpy(trial->before, launch->memory, rounds * launch->round_bytes);
}

void trial_free(struct trial *trial) {
    free(trial->launch.memory);
    free(trial->launch.adds);
    free(trial->launch.seen);
    free(trial->before);
}
