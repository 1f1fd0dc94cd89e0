#include "gpu_stress/warps.h"

#include <omp.h>
#include <stdlib.h>
#include <ucontext.h>

enum {
    WARP = 32,
    STACK_BYTES = 64 << 10,
    /* Lanes that spin must not keep the others waiting to converge for ever. */
    MOST_STEPS_APART = 4096
};

struct lane {
    ucontext_t context;
    size_t update; /* Its one update, in the launch. */
    int site;      /* What it waits at: a line of __activemask(), or an intrinsic. */
    unsigned mask; /* The lanes that it waits for, and then those that came. */
    uint64_t value;
    uint64_t *values;
};

/* Each set has a bit for each thread of the block. A thread that is in none has exited. */
struct warps {
    struct watch watch;
    const struct everyfloat_launch *launch;
    everyfloat_updater *updater;
    unsigned char *memory;
    ucontext_t scheduler;
    struct lane lanes[EVERYFLOAT_EMULATED_BLOCK];
    uint64_t ready;
    uint64_t converging; /* They wait in __activemask(). */
    uint64_t sharing;    /* They wait in an intrinsic that names its lanes. */
    unsigned running;
    uint64_t seed;
    uint64_t throws;
    struct message fault;
    char *stacks;
};

/* makecontext passes no pointer. */
static _Thread_local struct warps *starting;

static uint64_t roll(struct warps *w) {
    return bits_random(w->seed, w->throws++);
}

static unsigned first_of(uint64_t threads) {
    return (unsigned)__builtin_ctzll(threads);
}

/* One thread of a set that is not empty. */
static unsigned pick(struct warps *w, uint64_t threads) {
    for (uint64_t n = roll(w) % (uint64_t)__builtin_popcountll(threads); n > 0; n--) {
        threads &= threads - 1;
    }
    return first_of(threads);
}

/* The first thread of a thread's warp. */
static unsigned warp_start(unsigned thread) {
    return thread / WARP * WARP;
}

/* The running lane joins a set, and goes on when the scheduler next picks it. */
static void wait_in(struct warps *w, uint64_t *set) {
    const void *cell = w->watch.cell;
    *set |= bits_one((int)w->running);
    swapcontext(&w->lanes[w->running].context, &w->scheduler);
    w->watch.cell = cell;
}

static void give_way(struct watch *watch, struct access access) {
    struct warps *w = watch->warps;
    const char *stack = w->stacks + (size_t)w->running * STACK_BYTES;
    const bool is_private = (uintptr_t)access.address - (uintptr_t)stack < STACK_BYTES;
    const bool in_array = (uintptr_t)access.address - (uintptr_t)w->memory < w->launch->round_bytes;
    if (in_array || (!is_private && (access.is_atomic || access.kind == ACCESS_WRITE))) {
        wait_in(w, &w->ready);
    }
}

unsigned warps_thread(const struct warps *warps) {
    return warps->running;
}

unsigned warps_active(struct warps *warps, int line) {
    struct lane *lane = &warps->lanes[warps->running];
    lane->site = line;
    wait_in(warps, &warps->converging);
    return lane->mask;
}

unsigned warps_share(struct warps *warps, unsigned mask, int intrinsic, uint64_t value,
                     uint64_t *values) {
    struct lane *lane = &warps->lanes[warps->running];
    if ((mask >> warps->running % WARP & 1) == 0) {
        text_set(&warps->fault,
                 "lane %u called a warp intrinsic with the mask 0x%08X, which "
                 "leaves that lane out",
                 warps->running % WARP, mask);
    }
    lane->site = intrinsic;
    lane->mask = mask;
    lane->value = value;
    lane->values = values;
    wait_in(warps, &warps->sharing);
    return lane->mask;
}

/* Lets a group of one warp's threads go on, and tells each who is in it. */
static void release(struct warps *w, uint64_t group) {
    for (uint64_t rest = group; rest; rest &= rest - 1) {
        w->lanes[first_of(rest)].mask = (unsigned)(group >> warp_start(first_of(group)));
    }
    w->converging &= ~group;
    w->sharing &= ~group;
    w->ready |= group;
}

/* A warp intrinsic completes when each lane of its mask has called it, or has exited. */
static void try_sharing(struct warps *w, unsigned thread) {
    const struct lane *caller = &w->lanes[thread];
    const uint64_t alive = w->ready | w->converging | w->sharing;
    const uint64_t group = (uint64_t)caller->mask << warp_start(thread) & alive;
    uint64_t values[WARP] = {0};
    if (!(w->sharing >> thread & 1) || (group & ~w->sharing)) {
        return;
    }
    for (uint64_t rest = group; rest; rest &= rest - 1) {
        const struct lane *lane = &w->lanes[first_of(rest)];
        if (lane->mask != caller->mask || lane->site != caller->site) {
            return;
        }
        values[first_of(rest) % WARP] = lane->value;
    }
    for (uint64_t rest = group; rest; rest &= rest - 1) {
        memcpy(w->lanes[first_of(rest)].values, values, sizeof values);
    }
    release(w, group);
}

/* CUDA does not promise that lanes at the same place are converged. So in a divergent block, only
 * some of them are. */
static void converge(struct warps *w, bool divergent) {
    const unsigned thread = pick(w, w->converging);
    const uint64_t chosen = divergent ? roll(w) | bits_one((int)thread) : UINT64_MAX;
    uint64_t group = 0;
    for (uint64_t rest = w->converging & chosen; rest; rest &= rest - 1) {
        const unsigned other = first_of(rest);
        if (warp_start(other) == warp_start(thread) &&
            w->lanes[other].site == w->lanes[thread].site) {
            group |= bits_one((int)other);
        }
    }
    release(w, group);
}

static void run_lane(void) {
    struct warps *w = starting;
    const size_t i = w->lanes[w->running].update;
    w->watch.cell = everyfloat_cell(w->launch, w->memory, i);
    everyfloat_perform(w->launch, w->updater, w->memory, i);
}

static void start_lane(struct warps *w, unsigned thread, size_t update) {
    struct lane *lane = &w->lanes[thread];
    getcontext(&lane->context);
    lane->context.uc_stack =
        (stack_t){.ss_sp = w->stacks + (size_t)thread * STACK_BYTES, .ss_size = STACK_BYTES};
    lane->context.uc_link = &w->scheduler;
    makecontext(&lane->context, run_lane, 0);
    lane->update = update;
    w->ready |= bits_one((int)thread);
}

static void step(struct warps *w) {
    const unsigned thread = pick(w, w->ready);
    w->running = thread;
    w->ready &= ~bits_one((int)thread);
    swapcontext(&w->scheduler, &w->lanes[thread].context);
    const bool exited = ((w->ready | w->converging | w->sharing) >> thread & 1) == 0;
    for (uint64_t rest = exited ? w->sharing : bits_one((int)thread); rest; rest &= rest - 1) {
        try_sharing(w, first_of(rest));
    }
}

/* Runs one block on the updates from `first`, and returns how many it took. In half of the blocks
 * some threads have no update, as at the end of an array or under an `if`. */
static size_t run_block(struct warps *w, size_t first, size_t end) {
    const uint64_t shape = roll(w);
    const uint64_t callers[] = {UINT64_MAX, UINT64_MAX, roll(w) | 1, UINT64_MAX >> roll(w) % 64};
    size_t next = first;
    for (uint64_t rest = callers[shape % 4]; rest && next < end; rest &= rest - 1) {
        start_lane(w, first_of(rest), next++);
    }
    for (uint64_t steps = 1; (w->ready | w->converging) && !w->fault.text[0]; steps++) {
        if (w->converging && (!w->ready || steps % MOST_STEPS_APART == 0)) {
            converge(w, shape & 4);
        }
        step(w);
    }
    if (w->sharing && !w->fault.text[0]) {
        const unsigned thread = first_of(w->sharing);
        text_set(&w->fault,
                 "lane %u waits for ever at a warp intrinsic with the mask 0x%08X: other lanes of "
                 "that mask wait at another intrinsic, or with another mask",
                 thread % WARP, w->lanes[thread].mask);
    }
    return next - first;
}

static void run_round(struct warps *w, size_t round, uint64_t seed) {
    const struct everyfloat_launch *launch = w->launch;
    const size_t end = (round + 1) * launch->round_updates;
    w->memory = launch->memory + round * launch->round_bytes;
    w->seed = bits_random(seed, round);
    w->throws = 0;
    for (size_t i = round * launch->round_updates; i < end && !w->fault.text[0];) {
        i += run_block(w, i, end);
    }
}

bool warps_launch(struct worker *worker, const struct everyfloat_launch *launch, uint64_t seed,
                  struct emulation_report *report, struct message *fault) {
    size_t faulty_round = launch->rounds;
#pragma omp parallel num_threads(worker->threads)
    {
        const int thread = omp_get_thread_num();
        struct warps *w = allocate(1, sizeof *w);
        w->watch = (struct watch){.before = give_way, .warps = w, .cell_size = launch->size};
        w->launch = launch;
        w->updater = worker->subject->atomic->update;
        w->stacks = allocate_aligned((size_t)EVERYFLOAT_EMULATED_BLOCK * STACK_BYTES);
        worker->status->slots[thread].has_input = false;
        starting = w;
        watch_set(&w->watch);
        size_t round = (size_t)thread;
        for (; round < launch->rounds; round += (size_t)omp_get_num_threads()) {
            worker_enter(worker, thread, HOST_OWN);
            run_round(w, round, seed);
            worker_leave(worker, thread);
            if (w->fault.text[0]) {
                break;
            }
        }
        watch_set(NULL);
#pragma omp critical(everyfloat_emulation)
        {
            emulation_report_add(report, &w->watch.emulation);
            if (round < faulty_round) {
                faulty_round = round;
                *fault = w->fault;
            }
        }
        free(w->stacks);
        free(w);
    }
    return faulty_round == launch->rounds;
}
