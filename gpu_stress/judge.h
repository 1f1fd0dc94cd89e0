/* Judges a trial that has run, bit for bit. */
#ifndef GPU_STRESS_JUDGE_H
#define GPU_STRESS_JUDGE_H

#include "gpu_stress/workload.h"
#include "results/check.h"

/* How much a trial gave the judges to work with. */
struct contention {
    uint64_t contended; /* Updates that had work to do, while another thread changed the cell. */
    uint64_t links;     /* Updates with arbitrary operands. */
    uint64_t moved;     /* Those of them that changed the value. */
};

enum { MOST_WRONG_RESULTS = 1 << 19 };

/* The first wrong results that the judge `single` has seen. Start with zeros, and free `at`. */
struct wrong_results {
    struct example *at;
    size_t count;
};

/* Adds the trial's updates and findings to a check, and its contention to `seen`. The judges are:
 *   neighbour  no byte changes outside the cells that are updated
 *   single     one update returns the old bits and leaves the right result
 *   sum        where the order cannot matter, the cell ends as the oracle leaves it
 *   chain      the returned values link into one serial order
 * Each lane of a pair is judged by itself. */
void judge_trial(const struct trial *trial, struct check *check, struct contention *seen,
                 struct wrong_results *wrong);

/* The same for a trial of one round. Returns whether it is right. */
bool judge_one_round(const struct trial *trial, struct check *check);

#endif
