/* Judges a trial that has run, bit for bit. */
#ifndef GPU_STRESS_JUDGE_H
#define GPU_STRESS_JUDGE_H

#include "gpu_stress/workload.h"
#include "results/check.h"

/* Adds the trial's adds, contention and findings to a check. The judges are:
 *   neighbour  no byte changes outside the cells that are added to
 *   single     one add returns the old bits and leaves the right sum
 *   sum        where the order cannot matter, the cell ends as the oracle's sequential sum
 *   chain      the returned values link into one serial order */
void judge_trial(const struct trial *trial, struct check *check);

#endif
