/* Judges a trial that has run, bit for bit. */
#ifndef GPU_STRESS_JUDGE_H
#define GPU_STRESS_JUDGE_H

#include "gpu_stress/workload.h"
#include "results/check.h"

/* How much a trial gave the judges to work with. */
struct contention {
    uint64_t contended; /* Adds during which another thread changed the cell. */
    uint64_t links;     /* Adds with arbitrary addends. */
    uint64_t moved;     /* Those of them that changed the value. */
};

enum { MOST_WRONG_SUMS = 1 << 19 };

/* The first wrong sums that the judge `single` has seen. Start with zeros, and free `at`. */
struct wrong_sums {
    struct example *at;
    size_t count;
};

/* Adds the trial's adds and findings to a check, and its contention to `seen`. The judges are:
 *   neighbour  no byte changes outside the cells that are added to
 *   single     one add returns the old bits and leaves the right sum
 *   sum        where the order cannot matter, the cell ends as the oracle's sequential sum
 *   chain      the returned values link into one serial order */
void judge_trial(const struct trial *trial, struct check *check, struct contention *seen,
                 struct wrong_sums *sums);

#endif
