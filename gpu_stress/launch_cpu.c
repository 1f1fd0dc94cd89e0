#include "gpu_stress/launch_cpu.h"

#include "oracle/reference/direct.h"

#include <omp.h>

/* A round is short, and more threads than this would spend it on meeting. */
enum { MOST_TOGETHER = 8 };

struct runner {
    struct worker *worker;
    const struct contract *contract;
    const struct everyfloat_launch *launch;
    unsigned char *memory; /* Of the round in hand. */
    size_t rival;          /* The next rival add, and the end of them. */
    size_t rivals_end;
    uint64_t forced;
};

#define SWAP(Type, cell, old, next)                                                                \
    __sync_val_compare_and_swap((Type *)(cell), (Type)(old), (Type)(next))

/* Makes the next rival add. It is ours and is right, and the judges see it like any other. */
static void add_rival(struct runner *r) {
    const struct everyfloat_add *add = &r->launch->adds[r->rival];
    const size_t size = r->launch->size;
    unsigned char *cell = r->memory + add->base + add->index * size;
    uint64_t old = 0;
    uint64_t seen = everyfloat_peek(cell, size, 0);
    do {
        old = seen;
        const uint64_t next = direct_add(&r->worker->subject->op, r->contract, old, add->addend);
        seen = size == 1   ? SWAP(uint8_t, cell, old, next)
               : size == 2 ? SWAP(uint16_t, cell, old, next)
               : size == 4 ? SWAP(uint32_t, cell, old, next)
                           : SWAP(uint64_t, cell, old, next);
    } while (seen != old);
    r->launch->seen[r->rival++] = (struct everyfloat_seen){old, old};
}

static void race_ahead(void *context) {
    struct runner *r = context;
    if (r->rival < r->rivals_end) {
        add_rival(r);
        r->forced++;
    }
}

/* Runs the adds of a round whose number, not counting rivals, is `share` modulo `shares`. */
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
                {everyfloat_peek(r->memory + add->base, launch->size, add->index), add->addend}};
            everyfloat_perform(launch, r->worker->subject->atomic->add, r->memory, i);
            while (r->rival < r->rivals_end) { /* It made too few swaps to meet them all. */
                add_rival(r);
            }
        }
        turn = turn + 1 == shares ? 0 : turn + 1;
    }
    worker_leave(r->worker, thread);
}

void launch_cpu(struct worker *worker, const struct contract *contract,
                const struct everyfloat_launch *launch, bool together,
                struct emulation_report *report) {
    const struct everyfloat_atomic *atomic = worker->subject->atomic;
#pragma omp parallel num_threads(together ? MIN_OF(worker->threads, MOST_TOGETHER)                 \
                                          : worker->threads)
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
        *report = (struct emulation_report){report->used | link->used, report->warp || link->warp,
                                            report->straight || link->straight,
                                            report->forced + runner.forced};
        *link = (struct everyfloat_emulation){0};
    }
}
