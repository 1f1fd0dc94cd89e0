#include "gpu_stress/launch_cpu.h"

#include "oracle/reference/direct.h"

#include <omp.h>

/* A round is short, so more threads than this would spend most of it waiting at the barrier. */
enum { MOST_TOGETHER = 8 };

struct runner {
    struct worker *worker;
    const struct contract *contract;
    const struct everyfloat_launch *launch;
    unsigned char *memory; /* Of the current round. */
    size_t rival;          /* The rival adds still to make are those from this up to rivals_end. */
    size_t rivals_end;
    uint64_t forced;
};

#define SWAP(Type, cell, old, next)                                                                \
    __sync_val_compare_and_swap((Type *)(cell), (Type)(old), (Type)(next))

/* Returns what the cell held. */
static uint64_t compare_and_swap(void *cell, size_t size, uint64_t old, uint64_t next) {
    switch (size) {
    case 1:
        return SWAP(uint8_t, cell, old, next);
    case 2:
        return SWAP(uint16_t, cell, old, next);
    case 4:
        return SWAP(uint32_t, cell, old, next);
    default:
        return SWAP(uint64_t, cell, old, next);
    }
}

/* Makes the next rival add, with the oracle's sum. The judges treat it like any other add. */
static void add_rival(struct runner *r) {
    const struct everyfloat_add *add = &r->launch->adds[r->rival];
    const size_t size = r->launch->size;
    unsigned char *cell = r->memory + add->base + add->index * size;
    uint64_t old = 0;
    uint64_t seen = everyfloat_peek(cell, size, 0);
    do {
        old = seen;
        const uint64_t next = direct_add(&r->worker->subject->op, r->contract, old, add->addend);
        seen = compare_and_swap(cell, size, old, next);
    } while (seen != old);
    r->launch->seen[r->rival++] = (struct everyfloat_seen){old, old};
}

/* The emulated atomicCAS calls this first, so that a rival gets to the cell before it. */
static void race_ahead(void *context) {
    struct runner *r = context;
    if (r->rival < r->rivals_end) {
        add_rival(r);
        r->forced++;
    }
}

/* Deals a round's adds out among `shares` threads, and runs those of thread `share`. A rival add
 * goes with the add that it races. */
static void run_round(struct runner *r, size_t round, int share, int shares) {
    const struct everyfloat_launch *launch = r->launch;
    const int thread = omp_get_thread_num();
    struct input *shown = &r->worker->status->slots[thread].input;
    r->memory = launch->memory + round * launch->round_bytes;
    worker_enter(r->worker, thread, HOST_OWN);
    int turn = 0;
    for (size_t i = round * launch->round_adds; i < (round + 1) * launch->round_adds;
         i += 1 + (size_t)launch->adds[i].rivals) {
        const struct everyfloat_add *add = &launch->adds[i];
        if (turn == share) {
            r->rival = i + 1;
            r->rivals_end = r->rival + add->rivals;
            *shown = (struct input){
                .x = {everyfloat_peek(r->memory + add->base, launch->size, add->index),
                      add->addend}};
            everyfloat_perform(launch, r->worker->subject->atomic->add, r->memory, i);
            while (r->rival < r->rivals_end) { /* Those that no atomicCAS called for. */
                add_rival(r);
            }
        }
        turn++;
        if (turn == shares) {
            turn = 0;
        }
    }
    worker_leave(r->worker, thread);
}

static int team_size(const struct worker *worker, bool together) {
    return together ? MIN_OF(worker->threads, MOST_TOGETHER) : worker->threads;
}

void launch_cpu(struct worker *worker, const struct contract *contract,
                const struct everyfloat_launch *launch, bool together,
                struct emulation_report *report) {
    const struct everyfloat_atomic *atomic = worker->subject->atomic;
#pragma omp parallel num_threads(team_size(worker, together))
    {
        struct runner runner = {.worker = worker, .contract = contract, .launch = launch};
        struct everyfloat_emulation unused;
        struct everyfloat_emulation *link = atomic->emulation ? atomic->emulation() : &unused;
        *link = (struct everyfloat_emulation){.rival = race_ahead, .context = &runner};
        const int thread = omp_get_thread_num();
        const int threads = omp_get_num_threads();
        for (size_t round = 0; round < launch->rounds; round++) {
            if (together) {
#pragma omp barrier
                run_round(&runner, round, thread, threads);
            } else if (round % (size_t)threads == (size_t)thread) {
                run_round(&runner, round, 0, 1);
            }
        }
#pragma omp critical(everyfloat_emulation)
        {
            report->used |= link->used;
            report->warp |= link->warp;
            report->straight |= link->straight;
            report->forced += runner.forced;
        }
        *link = (struct everyfloat_emulation){0};
    }
}
