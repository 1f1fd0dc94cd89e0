/* What a worker shows its supervisor, in shared memory: how far it has come, and what each thread
 * has in hand. After a crash or a hang this is all that is left to say where it happened. */
#ifndef SWEEPS_WATCH_H
#define SWEEPS_WATCH_H

#include "subjects/host.h"
#include "sweeps/domain.h"

#include <stdatomic.h>

enum { MAX_THREADS = 1024 };

struct watch_slot {
    _Alignas(128) _Atomic uint64_t beat; /* Odd while the thread is inside the subject. */
    struct range range;                  /* Indexes into the watch's domain, if any. */
    struct input input;                  /* The cell and the addend, in an atomic add on the CPU. */
    enum host_env env;
    uint64_t state; /* The floating-point environment that the call began in. */
};

struct watch {
    struct word stage; /* For the progress bar. */
    _Atomic uint64_t done;
    _Atomic uint64_t total;
    struct domain domain;
    struct message doing; /* What a call is, when it is not a range of the domain. */
    atomic_bool loading;
    bool settled; /* The verdict stands, whatever happens from here on. */
    struct watch_slot slots[MAX_THREADS];
};

static inline void watch_stage(struct watch *watch, const char *stage, uint64_t total) {
    watch->stage = text_word("%s", stage);
    watch->done = 0;
    watch->total = total;
}

/* Marks the start, and again the end, of a stay inside the subject. */
static inline void watch_beat(struct watch_slot *slot) {
    const uint64_t beat = atomic_load_explicit(&slot->beat, memory_order_relaxed);
    atomic_store_explicit(&slot->beat, beat + 1, memory_order_release);
}

#endif
