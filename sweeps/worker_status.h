/* What a worker shows its supervisor, in shared memory: how far it has come, and what each thread
 * has in hand. After a crash or a hang this is all that is left to say where it happened. */
#ifndef SWEEPS_WORKER_STATUS_H
#define SWEEPS_WORKER_STATUS_H

#include "base/host.h"
#include "results/tally.h"
#include "subjects/subject.h"
#include "sweeps/inputs/domain.h"

#include <stdatomic.h>

enum { MAX_THREADS = 1024 };

struct thread_status {
    _Alignas(128) _Atomic uint64_t beat; /* Odd while the thread is inside the subject. */
    struct range range;                  /* Indexes into `domain` below, if any. */
    struct input input;                  /* The cell and the operand of an atomic, */
    bool has_input;                      /* unless a GPU or a whole warp is running it. */
    struct progress_signs signs;
    bool in_reference; /* Its latest call was to the user's reference. */
    enum host_env env;
    uint64_t state; /* The floating-point environment that the call began in. */
};

struct worker_status {
    struct word stage; /* For the progress bar. */
    _Atomic uint64_t done;
    _Atomic uint64_t total;
    struct domain domain;
    struct message doing; /* What a call is, when it is not a range of the domain. */
    atomic_bool loading;
    bool settled;           /* The verdict stands, whatever happens from here on. */
    _Atomic uint64_t saves; /* The latest is in saved[saves % 2]. */
    struct tally saved[2];
    struct thread_status slots[MAX_THREADS];
};

static inline void status_set_stage(struct worker_status *status, const char *stage,
                                    uint64_t total) {
    status->stage = text_word("%s", stage);
    status->done = 0;
    status->total = total;
}

static inline void status_save(struct worker_status *status, const struct tally *tally) {
    status->saved[(status->saves + 1) % 2] = *tally;
    status->saves++;
}

/* Copies the latest tally that was saved. False if there is none, or if it was overtaken. */
static inline bool status_saved(const struct worker_status *status, struct tally *tally) {
    const uint64_t saves = status->saves;
    *tally = status->saved[saves % 2];
    atomic_thread_fence(memory_order_acquire);
    return saves && saves == status->saves;
}

/* Marks the start, and again the end, of a stay inside the subject. */
static inline void status_beat(struct thread_status *slot) {
    const uint64_t beat = atomic_load_explicit(&slot->beat, memory_order_relaxed);
    atomic_store_explicit(&slot->beat, beat + 1, memory_order_release);
}

#endif
