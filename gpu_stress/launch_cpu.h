/* The CPU launcher: runs the body in adapter/atomic.h on OpenMP threads. */
#ifndef GPU_STRESS_LAUNCH_CPU_H
#define GPU_STRESS_LAUNCH_CPU_H

#include "gpu_stress/watch.h"
#include "sweeps/worker.h"

/* Whether there are two threads, and two cores that they may run on. */
bool launch_cpu_can_race(const struct worker *worker);

/* Each thread takes whole rounds, so nothing races. */
void launch_cpu_apart(struct worker *worker, const struct everyfloat_launch *launch,
                      struct emulation_report *report);

/* The threads meet before each round, and share its updates. On a busy machine they may take long
 * to meet, so the rounds that are left at the deadline run apart.
 * Sets raced[round] for each round that threads ran on two cores or more. On one core they only
 * take turns, which can hide any race. */
void launch_cpu_together(struct worker *worker, const struct everyfloat_launch *launch,
                         double deadline, bool *raced, struct emulation_report *report);

#endif
