#include "gpu_stress/workload.h"

#include "gpu_stress/addends.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = 16, MOST_RIVALS = 48 };

/* One add to each cell. Each pass over all the pairs starts the array one lane further on. */
static void make_singles(struct trial *trial, uint64_t seed, uint64_t number, size_t round,
                         uint16_t base) {
    const struct format *f = trial->op.source;
    const struct everyfloat_launch *launch = &trial->launch;
    for (size_t i = 0; i < launch->round_adds; i++) {
        const uint64_t k = number * launch->round_adds + i;
        const struct input pair =
            trial->workload.values == VALUES_EVERY_PAIR
                ? (struct input){{(k >> f->width) & format_mask(f), k & format_mask(f)}}
                : addends_boundary(f, seed, k);
        bits_store(launch->memory + round * launch->round_bytes + base, f->size, i, pair.x[0]);
        launch->adds[round * launch->round_adds + i] =
            (struct everyfloat_add){pair.x[1], (uint32_t)i, base, 0};
    }
}

/* A rival adds to the cell itself or to another lane of its word, if the array has one there. */
static uint32_t rival_index(const struct trial *trial, const struct everyfloat_add *victim,
                            uint64_t r) {
    const size_t size = trial->launch.size;
    const size_t at = victim->base + victim->index * size;
    const size_t other = size < 4 ? (at & ~(size_t)3) + r * size % 4 : at;
    const size_t index = (other - victim->base) / size;
    return other >= victim->base && index < trial->launch.cells ? (uint32_t)index : victim->index;
}

static void make_contended(struct trial *trial, uint64_t seed, size_t round, uint16_t base) {
    const struct workload *w = &trial->workload;
    const struct everyfloat_launch *launch = &trial->launch;
    const struct scale scale = {trial->op.source, seed, trial->contract.flush != FLUSH_NONE};
    const bool sums = w->values == VALUES_SUMS;
    size_t targets = 0;
    for (size_t cell = 0; cell == 0 || cell < launch->cells; cell += w->stride, targets++) {
        bits_store(launch->memory + round * launch->round_bytes + base, launch->size, cell,
                   sums ? addends_sum_start(scale) : addends_chain(scale, ROUND_ADDS + cell));
    }
    struct everyfloat_add *adds = launch->adds + round * launch->round_adds;

    for (size_t i = 0, victim = 0; i < launch->round_adds; i++) {
        const uint64_t r = bits_random(~seed, i);
        adds[i] = (struct everyfloat_add){sums ? addends_sum(scale, i) : addends_chain(scale, i),
                                          (uint32_t)(r % targets * w->stride), base, 0};
        if (i > victim && i <= victim + adds[victim].rivals) {
            adds[i].index = rival_index(trial, &adds[victim], r);
        } else if (w->rivals) {
            const size_t rivals = (r >> 32) % 4 ? (r >> 40) % 3 : (r >> 40) % MOST_RIVALS + 1;
            victim = i;
            adds[i].rivals = (uint16_t)MIN_OF(rivals, launch->round_adds - 1 - i);
        }
    }
}

static void make_round(struct trial *trial, uint64_t seed, uint64_t number, size_t round) {
    const struct workload *w = &trial->workload;
    const struct everyfloat_launch *launch = &trial->launch;
    const size_t lanes = MAX_OF(4 / launch->size, 2);
    const uint64_t fill = addends_fill(trial->op.source, number / lanes);
    for (size_t at = 0; at < launch->round_bytes; at += sizeof fill) {
        memcpy(launch->memory + round * launch->round_bytes + at, &fill, sizeof fill);
    }
    const uint64_t turn = w->values == VALUES_EVERY_PAIR
                              ? number * launch->round_adds >> (2 * trial->op.source->width)
                              : number;
    const uint16_t base = (uint16_t)(MARGIN + (w->cells ? turn % lanes * launch->size : 0));
    if (w->values == VALUES_BOUNDARIES || w->values == VALUES_EVERY_PAIR) {
        make_singles(trial, seed, number, round, base);
    } else {
        make_contended(trial, bits_random(seed, number), round, base);
    }
}

void trial_make(struct trial *trial, uint64_t seed, uint64_t first, size_t rounds) {
    struct everyfloat_launch *launch = &trial->launch;
    launch->size = trial->op.source->size;
    launch->cells = trial->workload.cells ? trial->workload.cells : MAX_OF(4 / launch->size, 2);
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
