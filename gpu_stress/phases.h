/* The phases of an atomic's check, from lone updates to races between real threads. */
#ifndef GPU_STRESS_PHASES_H
#define GPU_STRESS_PHASES_H

#include "gpu_stress/interleave.h"
#include "gpu_stress/judge.h"

/* Fewer contended updates than this show too little to pass. */
enum { LEAST_CONTENTION = 50 };

struct stress {
    struct worker *worker;
    const struct settings *settings;
    struct check *check;
    const struct oracle *fast; /* As for struct trial. */
    double deadline;           /* For threads that wait for each other. */

    bool has_raced;   /* The runs by one thread were right, so it went on to races. */
    bool has_threads; /* It came as far as real threads. */
    struct interleaving interleaving;
    struct emulation_report emulation;
    uint64_t warp_updates; /* Those that were made by whole emulated warps. */
    struct contention seen;
    uint64_t least_contended;   /* The updates that met another, for the judge that had fewest. */
    struct wrong_results wrong; /* Free its array. */
};

/* Set the first three members, and zero the rest. The phases stop at the first that fails. */
void phases_run(struct stress *s);

/* Puts the counts so far in the check's record. */
void phases_record(const struct stress *s);

/* Whether every pair of an old value and an operand is tried. */
bool phases_have_every_pair(const struct operation *op, enum effort effort);

/* Whether real threads run. */
bool phases_have_threads(const struct worker *worker);

/* Whether the schedules have shown it to be atomic, so that it needs no luck with real threads. */
static inline bool phases_interleaved(const struct stress *s) {
    return s->interleaving.schedules && !s->interleaving.shortfall;
}

#endif
