#include "gpu_stress/launch_cpu.h"

#include <omp.h>
#include <sched.h>

/* A round is short, so more threads than this would spend most of it waiting at the barrier. */
enum { MOST_TOGETHER = 8 };

bool launch_cpu_can_race(const struct worker *worker) {
    return worker->threads > 1 && omp_get_num_procs() > 1;
}

/* Deals a round's updates out among `shares` threads, and runs those of thread `share`. */
static void run_round(struct worker *worker, const struct everyfloat_launch *launch, size_t round,
                      int share, int shares, struct watch *watch) {
    const int thread = omp_get_thread_num();
    struct input *shown = &worker->status->slots[thread].input;
    unsigned char *memory = launch->memory + round * launch->round_bytes;
    const size_t end = (round + 1) * launch->round_updates;
    watch->cell_size = launch->size;
    worker->status->slots[thread].has_input = true;
    watch_set(watch);
    worker_enter(worker, thread, HOST_OWN);
    for (size_t i = round * launch->round_updates + (size_t)share; i < end; i += (size_t)shares) {
        watch->cell = everyfloat_cell(launch, memory, i);
        shown->x[0] = everyfloat_peek(watch->cell, launch->size, 0);
        shown->x[1] = launch->updates[i].operand;
        everyfloat_perform(launch, worker->subject->atomic->update, memory, i);
    }
    worker_leave(worker, thread);
    watch_set(NULL);
}

/* Each thread of a parallel region calls this. */
static void finish_apart(struct worker *worker, const struct everyfloat_launch *launch,
                         size_t first_round, struct watch *watch, struct emulation_report *report) {
#pragma omp for schedule(dynamic, 8) nowait
    for (size_t round = first_round; round < launch->rounds; round++) {
        run_round(worker, launch, round, 0, 1, watch);
    }
#pragma omp critical(everyfloat_emulation)
    emulation_report_add(report, &watch->emulation);
}

void launch_cpu_apart(struct worker *worker, const struct everyfloat_launch *launch,
                      struct emulation_report *report) {
#pragma omp parallel num_threads(worker->threads)
    finish_apart(worker, launch, 0, &(struct watch){0}, report);
}

void launch_cpu_together(struct worker *worker, const struct everyfloat_launch *launch,
                         double deadline, bool *raced, struct emulation_report *report) {
    _Atomic size_t end = launch->rounds;
    _Atomic int first_core = -1;
#pragma omp parallel num_threads(MIN_OF(worker->threads, MOST_TOGETHER))
    {
        struct watch watch = {0};
        const int thread = omp_get_thread_num();
        size_t round = 0;
        /* The first thread moves the end only to a round that no thread has reached. */
        for (; round < end; round++) {
            if (thread == 0) {
                first_core = sched_getcpu();
                end = process_clock() < deadline ? end : round + 1;
            }
#pragma omp barrier
            const bool is_apart = sched_getcpu() != first_core;
            run_round(worker, launch, round, thread, omp_get_num_threads(), &watch);
            if (thread == 1) {
                raced[round] = is_apart && sched_getcpu() != first_core;
            }
        }
        finish_apart(worker, launch, round, &watch, report);
    }
}
